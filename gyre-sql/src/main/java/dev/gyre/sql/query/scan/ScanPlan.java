package dev.gyre.sql.query.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.spi.scan.CompiledScan;
import dev.gyre.spi.scan.FieldLayout;
import dev.gyre.spi.scan.GroupingKey;
import dev.gyre.spi.scan.RowCondition;
import dev.gyre.spi.scan.RowMeasure;
import dev.gyre.spi.scan.ScanColumn;
import dev.gyre.spi.scan.ScanCompiler;
import dev.gyre.spi.scan.ScanRequest;
import dev.gyre.spi.scan.Unscannable;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.FieldMap;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some of a plan's secret columns as one compiled scan, with a map of each column's fields. A SUM is a field. MIN and MAX
 * count the rows of each value, or for a boolean those of the one value that decides.
 */
final class ScanPlan {
    /** A cell of a count by value takes bootstraps to become blocks, so few of them are worth it. */
    private static final int MAX_VALUES_AS_BLOCKS = 256;

    /** The sum that gives a column in one case of the text tests. If it counts by value: the value of each cell. */
    private record Source(int sum, List<@Nullable BigInteger> values) {}

    /** What makes two sums the same. */
    private record Summed(RowCondition filter, RowMeasure measure, List<GroupingKey> keys) {}

    private final QueryPlan plan;
    private final QueryContext context;
    private final @Nullable String noCounts;
    private final TextTests tests;
    private final ScanLowering lowering;

    /** The plan's secret keys: first those that depend on text tests, and so belong to each sum, and then the others. */
    private final List<Integer> keyColumns = new ArrayList<>();

    private final Map<Integer, List<Integer>> keyCells = new HashMap<>();
    private final List<GroupingKey> commonKeys = new ArrayList<>();
    private final List<List<GroupingKey>> caseKeys = new ArrayList<>();
    private final List<RowCondition> caseFilters = new ArrayList<>();
    private final List<RowCondition> commonFilter = new ArrayList<>();
    private final List<Summed> sums = new ArrayList<>();
    private final Map<Integer, List<@Nullable Source>> sources = new LinkedHashMap<>();
    private final Map<List<?>, GroupingKey> sharedKeys = new HashMap<>();
    private String rest = "";

    /**
     * @param noCounts why MIN and MAX are to be left out where they need counts by value; null to have them
     * @throws Unscannable if the filter or a key cannot be scanned, or no column can
     */
    ScanPlan(QueryPlan plan, QueryContext context, @Nullable String noCounts) {
        this.noCounts = noCounts;
        this.plan = plan;
        this.context = context;
        List<Expr> roots = new ArrayList<>(List.of(plan.secretFilter()));
        plan.columns().forEach(column -> roots.add(column.value()));
        this.tests = new TextTests(roots);
        if (!tests.columns().isEmpty() && context.blocksOnly()) {
            throw new Unscannable(
                    "the key holder finishes a scan's tests of encrypted text, which a result in blocks rules out");
        }
        this.lowering = new ScanLowering(tests, plan.table());
        lowerFilter();
        lowerKeys();
        List<Integer> uniform = UniformScan.columns(plan, context);
        for (int column = 0; column < plan.columns().size(); column++) {
            if (plan.columns().get(column) instanceof QueryPlan.Output output
                    && output.secret()
                    && !uniform.contains(column)) {
                int before = sums.size();
                try {
                    sources.put(column, lowerColumn(column));
                } catch (Unscannable e) {
                    sums.subList(before, sums.size()).clear();
                    rest = String.valueOf(e.getMessage());
                }
            }
        }
        if (sources.isEmpty() || (!rest.isEmpty() && !plan.aggregates())) {
            throw new Unscannable(rest.isEmpty() ? "it computes on nothing that is encrypted" : rest);
        }
    }

    /** The plan's columns that it computes. */
    List<Integer> columns() {
        return List.copyOf(sources.keySet());
    }

    /** Why it leaves the other secret columns out; empty if there are none. */
    String rest() {
        return rest;
    }

    /** Whether it counts the rows of each value, for a MIN or a MAX. */
    boolean countsByValue() {
        return !sharedKeys.isEmpty();
    }

    List<Expr> clearColumns() {
        return lowering.clearColumns();
    }

    /** The table's text columns whose tests the key holder finishes. */
    List<Integer> testedColumns() {
        return tests.columns().stream().map(column -> column.input().input()).toList();
    }

    private void lowerFilter() {
        List<Expr> open = new ArrayList<>(List.of(plan.secretFilter())), byCase = new ArrayList<>();
        while (!open.isEmpty()) {
            Expr term = open.removeLast();
            if (term.op() == Op.AND && !tests.isTest(term)) {
                open.addAll(term.operands());
            } else if (tests.below(term).isEmpty()) {
                commonFilter.add(lowering.is(term, true));
            } else {
                byCase.add(term);
            }
        }
        Map<List<RowCondition>, RowCondition> distinct = new HashMap<>();
        for (int textCase = 0; textCase < tests.cases(); textCase++) {
            lowering.assume(textCase);
            caseFilters.add(distinct.computeIfAbsent(
                    byCase.stream().map(term -> lowering.is(term, true)).toList(), RowCondition::all));
        }
        // If all the cases in which rows can pass have one filter, it is applied once for all sums.
        distinct.values().removeIf(RowCondition.FALSE::equals);
        if (distinct.size() <= 1) {
            commonFilter.add(RowCondition.any(List.copyOf(distinct.values())));
            caseFilters.replaceAll(filter -> RowCondition.of(distinct.isEmpty() || !filter.equals(RowCondition.FALSE)));
        }
    }

    private void lowerKeys() {
        List<Integer> common = new ArrayList<>();
        for (int column = 0; column < plan.columns().size(); column++) {
            if (plan.columns().get(column) instanceof QueryPlan.SecretKey key) {
                (tests.below(key.value()).isEmpty() ? common : keyColumns).add(column);
            }
        }
        for (int textCase = 0; textCase < tests.cases(); textCase++) {
            lowering.assume(textCase);
            caseKeys.add(keyColumns.stream().map(this::lowerKey).toList());
        }
        common.forEach(column -> commonKeys.add(lowerKey(column)));
        keyColumns.addAll(common);
        for (TextTests.Tested tested : tests.columns()) {
            ScanColumn codes = Objects.requireNonNull(lowering.column(tested.input()));
            if (!plan.aggregates()) {
                sums.add(new Summed(RowCondition.TRUE, lowering.measure(tested.input(), null), List.of()));
            } else if (keyOf(tested) < 0) {
                commonKeys.add(GroupingKey.of(codes, false));
            }
        }
    }

    private GroupingKey lowerKey(int column) {
        QueryPlan.SecretKey key = (QueryPlan.SecretKey) plan.columns().get(column);
        Expr value = key.value();
        ScanColumn stored = lowering.column(value);
        List<Integer> cells = new ArrayList<>();
        keyCells.put(column, cells);
        if (stored != null) {
            GroupingKey byBits = GroupingKey.of(stored, value.nullable());
            key.candidates()
                    .forEach(candidate -> cells.add(
                            candidate == null ? GroupingKey.nullCell(stored) : GroupingKey.cell(stored, candidate)));
            return byBits;
        }
        Optional<HighBits> high = HighBits.of(value);
        if (high.isPresent()) {
            GroupingKey byBits = GroupingKey.ofHighBits(
                    Objects.requireNonNull(lowering.column(high.get().input())),
                    high.get().shift(),
                    value.nullable());
            int quotients = Integer.highestOneBit(byBits.cells());
            key.candidates()
                    .forEach(candidate ->
                            cells.add(candidate == null ? quotients : candidate.intValue() & (quotients - 1)));
            return byBits;
        }
        SortedMap<BigInteger, RowCondition> values = lowering.values(value, plan.domain(column));
        RowCondition present = lowering.present(value);
        List<RowCondition> cases = new ArrayList<>();
        for (BigInteger candidate : key.candidates()) {
            cells.add(cases.size());
            cases.add(
                    candidate == null
                            ? present.not()
                            : present.and(values.getOrDefault(candidate, RowCondition.FALSE)));
        }
        return GroupingKey.of(cases);
    }

    /** The plan's column that groups by a tested column as it is, or -1. */
    private int keyOf(TextTests.Tested tested) {
        for (int column : keyColumns) {
            Expr key = plan.columns().get(column).value();
            if (key.op() == Op.INPUT && key.input() == tested.input().input()) {
                return column;
            }
        }
        return -1;
    }

    private List<@Nullable Source> lowerColumn(int column) {
        List<@Nullable Source> byCase = new ArrayList<>();
        for (int textCase = 0; textCase < tests.cases(); textCase++) {
            lowering.assume(textCase);
            byCase.add(caseFilters.get(textCase).equals(RowCondition.FALSE) ? null : source(column, textCase));
        }
        return byCase;
    }

    private Source source(int column, int textCase) {
        Expr value = plan.columns().get(column).value();
        TextDomain domain = plan.domain(column);
        Reducer reducer = reducer(column);
        boolean flag = !value.text() && value.range().isBoolean();
        if (flag) {
            boolean decisive = reducer != Reducer.MIN;
            int sum = sum(textCase, lowering.count(lowering.is(value, decisive)), List.of());
            return new Source(sum, reducer == Reducer.SUM ? List.of() : List.of(Values.of(decisive)));
        }
        if (reducer == Reducer.SUM) {
            return new Source(sum(textCase, lowering.measure(value, domain), List.of()), List.of());
        }
        if (noCounts != null) {
            throw new Unscannable(noCounts);
        }
        int most = context.blocksOnly() ? MAX_VALUES_AS_BLOCKS : GroupingKey.MAX_VALUES;
        BigInteger size = domain == null ? value.range().size() : BigInteger.valueOf(domain.size());
        ScanColumn stored = lowering.column(value);
        SortedMap<BigInteger, RowCondition> found = stored == null ? lowering.values(value, domain) : null;
        if ((found == null ? size : BigInteger.valueOf(found.size())).compareTo(BigInteger.valueOf(most)) > 0) {
            throw new Unscannable(reducer + " counts the rows of each value, and this one has " + size
                    + " values where the limit is " + most);
        }
        List<@Nullable BigInteger> values = new ArrayList<>();
        GroupingKey key;
        if (stored != null) {
            key = sharedKeys.computeIfAbsent(List.of(stored), _ -> GroupingKey.of(stored, false));
            values.addAll(Collections.nCopies(key.cells(), null));
            for (BigInteger v = stored.min(); v.compareTo(stored.max()) <= 0; v = v.add(BigInteger.ONE)) {
                values.set(GroupingKey.cell(stored, v), v);
            }
        } else {
            var cases = Objects.requireNonNull(found);
            cases.putIfAbsent(cases.isEmpty() ? BigInteger.ZERO : cases.firstKey(), RowCondition.FALSE);
            List<?> identity = List.of(value, tests.below(value).isEmpty() ? 0 : textCase);
            key = sharedKeys.computeIfAbsent(identity, _ -> GroupingKey.of(List.copyOf(cases.values())));
            values.addAll(cases.keySet());
        }
        return new Source(sum(textCase, lowering.count(lowering.present(value)), List.of(key)), values);
    }

    private Reducer reducer(int column) {
        return plan.columns().get(column) instanceof QueryPlan.Measure measure ? measure.reducer() : Reducer.SUM;
    }

    private int sum(int textCase, RowMeasure measure, List<GroupingKey> byValue) {
        List<GroupingKey> keys = new ArrayList<>(byValue);
        keys.addAll(caseKeys.get(textCase));
        Summed sum = new Summed(caseFilters.get(textCase), measure, keys);
        if (!sums.contains(sum)) {
            sums.add(sum);
        }
        return sums.indexOf(sum);
    }

    /** @throws Unscannable if the program would be too large or too noisy */
    CompiledScan compile(int rowsInTotal) {
        return ScanCompiler.compile(request(rowsInTotal, List.of()));
    }

    /** @param further measures whose fields follow those of the plan's columns */
    ScanRequest request(int rowsInTotal, List<RowMeasure> further) {
        List<ScanRequest.Sum> requested = sums.stream()
                .map(sum -> new ScanRequest.Sum(
                        RowMeasure.choose(sum.filter(), sum.measure(), RowMeasure.ZERO), sum.keys()))
                .toList();
        return new ScanRequest(
                RowCondition.all(commonFilter),
                commonKeys,
                Stream.concat(
                                requested.stream(),
                                further.stream().map(measure -> new ScanRequest.Sum(measure, List.of())))
                        .toList(),
                Math.multiplyExact(context.rows(), ClearJoin.repeats(plan.joins())),
                context.scans(),
                rowsInTotal,
                !plan.aggregates(),
                context.publicKey(),
                context.blocksOnly(),
                ScanInputs.joins(plan));
    }

    /** Where one of its columns lies in the compiled scan's totals. */
    FieldMap map(int column, FieldLayout layout) {
        List<@Nullable Source> byCase = Objects.requireNonNull(sources.get(column));
        List<Source> distinct =
                byCase.stream().filter(Objects::nonNull).distinct().toList();
        Expr value = plan.columns().get(column).value();
        Reducer reducer = reducer(column);
        boolean known =
                reducer == Reducer.SUM || (!value.text() && value.range().isBoolean());
        return new FieldMap(
                plan.secretGroups(),
                layout.parts(),
                layout.signed(),
                reducer,
                known ? Values.of(reducer == Reducer.MIN) : null,
                IntStream.range(0, tests.columns().size())
                        .mapToObj(index -> axis(index, layout))
                        .toList(),
                byCase.stream()
                        .map(source -> source == null ? -1 : distinct.indexOf(source))
                        .toList(),
                distinct.stream().map(source -> fields(source, layout)).toList());
    }

    private FieldMap.TextAxis axis(int index, FieldLayout layout) {
        TextTests.Tested tested = tests.columns().get(index);
        int column = tested.input().input(), key = keyOf(tested);
        FieldMap.Codes codes;
        if (!plan.aggregates()) {
            FieldLayout.BitField field = layout.fields().get(index);
            codes = new FieldMap.Stored(field.output() * N + field.offset(), field.width());
        } else if (key >= 0) {
            codes = new FieldMap.OfGroup(IntStream.range(0, plan.secretGroups())
                    .mapToObj(group -> Objects.requireNonNullElse(plan.candidate(key, group), BigInteger.ZERO)
                            .intValueExact())
                    .toList());
        } else {
            codes = new FieldMap.Every(plan.table().dictionarySize(column));
        }
        return new FieldMap.TextAxis(column, tested.literals(), tested.classes(), codes);
    }

    private FieldMap.Fields fields(Source source, FieldLayout layout) {
        FieldLayout.BitField field = layout.fields().get(source.sum());
        List<FieldLayout.Stride> strides = new ArrayList<>(field.strides());
        boolean byValue =
                sums.get(source.sum()).keys().size() > caseKeys.getFirst().size();
        List<Integer> cells =
                byValue ? steps(strides.removeFirst(), source.values().size()) : List.of(0);

        // Groups count through the plan's keys like digits, the first fastest.
        List<Integer> groups = List.of(field.output() * N + field.offset());
        for (int column : keyColumns.stream().sorted().toList()) {
            FieldLayout.Stride stride = strides.get(keyColumns.indexOf(column));
            List<Integer> more = new ArrayList<>();
            for (int cell : Objects.requireNonNull(keyCells.get(column))) {
                groups.forEach(start -> more.add(start + stride.step(cell)));
            }
            groups = more;
        }
        var byCode = strides.listIterator(keyColumns.size());
        List<List<Integer>> codes = new ArrayList<>();
        for (TextTests.Tested tested : tests.columns()) {
            int size = plan.table().dictionarySize(tested.input().input());
            codes.add(plan.aggregates() && keyOf(tested) < 0 ? steps(byCode.next(), size) : List.of());
        }
        return new FieldMap.Fields(field.width(), groups, codes, cells, source.values());
    }

    private static List<Integer> steps(FieldLayout.Stride stride, int cells) {
        return IntStream.range(0, cells).mapToObj(stride::step).toList();
    }
}
