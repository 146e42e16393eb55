package dev.gyre.sql.query.scan;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import dev.gyre.spi.scan.ColumnSum;
import dev.gyre.spi.scan.GroupingKey;
import dev.gyre.spi.scan.RowCondition;
import dev.gyre.spi.scan.RowMeasure;
import dev.gyre.spi.scan.ScanColumn;
import dev.gyre.spi.scan.Unscannable;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Months;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.Catalog;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns expressions into the scan compiler's conditions and measures. What is not a sum or a product is cut into
 * <em>pieces</em>, on each of which it is a sum of columns. A quotient has a piece for each of its values, so that serves
 * narrow operands only. Equal expressions give the same object.
 */
final class ScanLowering {
    /** The most pieces of one expression, and of all together. */
    private static final int MAX_PIECES = GroupingKey.MAX_VALUES;

    private static final int MAX_ALL_PIECES = 4 * MAX_PIECES;
    private static final int MAX_MONTHS = 256;

    /** Of an expression's pieces, exactly one holds in each row where it is not NULL. */
    private record Piece(RowCondition where, ColumnSum value) {}

    private enum Aspect {
        TRUE,
        FALSE,
        PRESENT,
        PIECES,
        MEASURE
    }

    private record Lowered(
            Aspect aspect, Expr value, @Nullable TextDomain domain, List<TextTests.Outcome> outcomes) {}

    private final TextTests tests;
    private final Catalog table;
    private final List<Expr> clear = new ArrayList<>();
    private final Map<Lowered, RowCondition> conditions = new HashMap<>();
    private final Map<Lowered, List<Piece>> pieces = new HashMap<>();
    private final Map<Lowered, RowMeasure> measures = new HashMap<>();
    private final Map<RowCondition, RowMeasure> counts = new HashMap<>();
    private int textCase;
    private long made;
    private boolean anyBits;

    ScanLowering(TextTests tests, Catalog table) {
        this.tests = tests;
        this.table = table;
    }

    /** From now on, the tests of text come out as in this case. */
    void assume(int textCase) {
        this.textCase = textCase;
    }

    /** From now on, a measure keeps within its bounds even in a row that fails the filter which narrowed its columns. */
    void allowAnyBits() {
        anyBits = true;
    }

    /** The expressions that the server computes in the clear, by the ids of their columns. */
    List<Expr> clearColumns() {
        return clear;
    }

    /** The column that holds a value, if it is stored or clear. */
    @Nullable
    ScanColumn column(Expr e) {
        if (e.isConstant() || (e.secret() && e.op() != Op.INPUT)) {
            return null;
        }
        if (!e.secret() && !clear.contains(e)) {
            clear.add(e);
        }
        // Of clear text, only whether it is NULL can meet an encrypted value.
        Range range = e.text() ? Range.of(0, e.secret() ? table.dictionarySize(e.input()) - 1L : 0) : e.range();
        ScanColumn column = new ScanColumn(
                e.secret() ? e.input() : clear.indexOf(e), range.min(), range.max(), e.nullable(), !e.secret());
        return anyBits ? column.withAnyBits() : column;
    }

    /** Where a boolean is not NULL, and has this value. */
    RowCondition is(Expr e, boolean truth) {
        return once(conditions, truth ? Aspect.TRUE : Aspect.FALSE, e, null, () -> switch (shape(e)) {
            case NOT -> is(e.operand(0), !truth);
            case AND, OR -> {
                List<RowCondition> both = List.of(is(e.operand(0), truth), is(e.operand(1), truth));
                yield (e.op() == Op.AND) == truth ? RowCondition.all(both) : RowCondition.any(both);
            }
            case MEMBER -> {
                RowCondition member = RowCondition.member(Objects.requireNonNull(column(e.operand(0))), e.firstBit());
                yield present(e).and(truth ? member : member.not());
            }
            case IS_NULL -> truth ? present(e.operand(0)).not() : present(e.operand(0));
            case EQUAL, LESS -> present(e).and(compare(e.op(), e.operand(0), e.operand(1), truth));
            case IF, COALESCE ->
                either(chooser(e), is(first(e), truth), is(e.operands().getLast(), truth));
            default ->
                present(e)
                        .and(RowCondition.any(pieces(e, null).stream()
                                .map(piece -> piece.where()
                                        .and(RowCondition.isZero(piece.value().minus(ColumnSum.of(Values.of(truth))))))
                                .toList()));
        });
    }

    /** Where a value is not NULL. */
    RowCondition present(Expr e) {
        if (!e.nullable() || e.isConstant()) {
            return RowCondition.of(!e.isNull());
        }
        return once(conditions, Aspect.PRESENT, e, null, () -> {
            if (tests.isTest(e)) {
                return RowCondition.any(
                        pieces(e, null).stream().map(Piece::where).toList());
            }
            ScanColumn column = column(e);
            if (column != null) {
                return RowCondition.present(column);
            }
            return switch (e.op()) {
                case AND, OR -> is(e, true).or(is(e, false));
                case IF, COALESCE ->
                    either(chooser(e), present(first(e)), present(e.operands().getLast()));
                case DIVIDE, REMAINDER ->
                    operandsPresent(e)
                            .and(RowCondition.any(pieces(e.operand(1), null).stream()
                                    .map(piece -> piece.where()
                                            .and(RowCondition.isZero(piece.value())
                                                    .not()))
                                    .toList()));
                default -> operandsPresent(e);
            };
        });
    }

    /** 1 where a condition holds, and 0 elsewhere. */
    RowMeasure count(RowCondition condition) {
        return counts.computeIfAbsent(condition, RowMeasure::count);
    }

    /** A number, or the code of text in a domain; 0 where it is NULL. */
    RowMeasure measure(Expr e, @Nullable TextDomain domain) {
        return once(measures, Aspect.MEASURE, e, domain, () -> switch (e.text() ? Op.CONSTANT : shape(e)) {
            case INPUT -> RowMeasure.of(pieces(e, null).getFirst().value());
            case SCORE, PREDICTION -> measure(e.operand(0), null);
            case MULTIPLY -> measure(e.operand(0), null).times(measure(e.operand(1), null));
            case ADD -> orZero(e, measure(e.operand(0), null).plus(measure(e.operand(1), null)));
            case SUBTRACT -> orZero(e, measure(e.operand(0), null).minus(measure(e.operand(1), null)));
            case IF, COALESCE ->
                RowMeasure.choose(
                        chooser(e),
                        measure(first(e), null),
                        measure(e.operands().getLast(), null));
            case MEMBER, EQUAL, LESS, NOT, AND, OR, IS_NULL -> count(is(e, true));
            case DIVIDE, REMAINDER, PERIODS, MONTH_START -> orZero(e, byBits(values(e, null)));
            default -> {
                List<Piece> all = pieces(e, domain);
                RowMeasure chosen = all.isEmpty()
                        ? RowMeasure.ZERO
                        : RowMeasure.of(all.getLast().value());
                for (int i = all.size() - 2; i >= 0; i--) {
                    chosen = RowMeasure.choose(
                            all.get(i).where(), RowMeasure.of(all.get(i).value()), chosen);
                }
                yield orZero(e, chosen);
            }
        });
    }

    /** Each value that an expression can have, with where it has it among the rows where it is not NULL. */
    SortedMap<BigInteger, RowCondition> values(Expr e, @Nullable TextDomain domain) {
        SortedMap<BigInteger, List<RowCondition>> found = new TreeMap<>();
        for (Piece piece : pieces(e, domain)) {
            ColumnSum sum = piece.value();
            Range range = new Range(sum.min(), sum.max());
            // A multiple of a column takes only some of the values in its range.
            BigInteger step = sum.multiples().values().stream()
                    .reduce(ZERO, BigInteger::gcd)
                    .max(ONE);
            spend(range.max().subtract(range.min()).divide(step).add(ONE));
            for (BigInteger value = range.min(); range.contains(value); value = value.add(step)) {
                found.computeIfAbsent(value, _ -> new ArrayList<>())
                        .add(piece.where().and(RowCondition.isZero(sum.minus(ColumnSum.of(value)))));
            }
        }
        SortedMap<BigInteger, RowCondition> values = new TreeMap<>();
        found.forEach((value, places) -> values.put(value, RowCondition.any(places)));
        values.values().removeIf(RowCondition.FALSE::equals);
        return values;
    }

    /** A node's operation, but INPUT for any clear number, and CONSTANT for a test of text. */
    private Op shape(Expr e) {
        return tests.isTest(e) || e.isConstant() ? Op.CONSTANT : e.secret() || e.text() ? e.op() : Op.INPUT;
    }

    private RowCondition compare(Op op, Expr a, Expr b, boolean truth) {
        List<RowCondition> cases = new ArrayList<>();
        for (Piece difference :
                cross(pieces(a, null), b.op() == Op.PARAMETER ? hidden(b) : pieces(b, null), ColumnSum::minus)) {
            RowCondition holds = op == Op.LESS
                    ? RowCondition.isNegative(difference.value())
                    : RowCondition.isZero(difference.value());
            cases.add(difference.where().and(truth ? holds : holds.not()));
        }
        return RowCondition.any(cases);
    }

    private List<Piece> pieces(Expr e, @Nullable TextDomain domain) {
        return once(pieces, Aspect.PIECES, e, domain, () -> switch (shape(e)) {
            case CONSTANT -> e.isConstant() ? constant(RowCondition.TRUE, e.payload(), domain) : outcome(e);
            case INPUT -> {
                ColumnSum offset = ColumnSum.of(BigInteger.valueOf(domain == null ? 0 : domain.offset(e.input())));
                yield List.of(new Piece(
                        RowCondition.TRUE,
                        ColumnSum.of(Objects.requireNonNull(column(e))).plus(offset)));
            }
            case ADD -> cross(pieces(e.operand(0), null), pieces(e.operand(1), null), ColumnSum::plus);
            case SUBTRACT -> cross(pieces(e.operand(0), null), pieces(e.operand(1), null), ColumnSum::minus);
            case MULTIPLY -> product(e.operand(0), e.operand(1));
            case DIVIDE -> quotient(e);
            case PERIODS -> periods(e);
            case MONTH_START ->
                months(e.operand(0)).stream()
                        .map(month -> new Piece(
                                month.where(),
                                ColumnSum.of(Months.firstDay(month.value().constant()))))
                        .toList();
            case REMAINDER ->
                cross(
                        points(e.operand(0)),
                        divisors(e),
                        (a, b) -> ColumnSum.of(a.constant().remainder(b.constant())));
            case ABS -> {
                List<Piece> own = pieces(e.operand(0), null), split = new ArrayList<>();
                own.forEach(piece -> split.addAll(
                        extreme(piece.where(), piece.value(), piece.value().times(ONE.negate()), false)));
                yield split;
            }
            case LEAST, GREATEST -> {
                List<Piece> left = pieces(e.operand(0), null),
                        right = pieces(e.operand(1), null),
                        split = new ArrayList<>();
                spend(BigInteger.valueOf(2L * left.size() * right.size()));
                for (Piece a : left) {
                    right.forEach(b ->
                            split.addAll(extreme(a.where().and(b.where()), a.value(), b.value(), e.op() == Op.LEAST)));
                }
                yield split;
            }
            case IF, COALESCE -> {
                List<Piece> both = new ArrayList<>(within(chooser(e), pieces(first(e), domain)));
                both.addAll(within(chooser(e).not(), pieces(e.operands().getLast(), domain)));
                yield both;
            }
            case MEMBER, EQUAL, LESS, NOT, AND, OR, IS_NULL ->
                List.of(
                        new Piece(is(e, true), ColumnSum.of(ONE)),
                        new Piece(is(e, true).not(), ColumnSum.of(ZERO)));
            default -> throw new Unscannable("it has no way to compute " + e.op());
        });
    }

    /** A hidden constant, which can only be what something is compared with. */
    private static List<Piece> hidden(Expr parameter) {
        Range range = parameter.range();
        return List.of(new Piece(
                RowCondition.TRUE, ColumnSum.of(ScanColumn.hidden(parameter.firstBit(), range.min(), range.max()))));
    }

    private List<Piece> outcome(Expr test) {
        TextTests.Outcome outcome = tests.outcome(test, textCase);
        List<Piece> both = new ArrayList<>(constant(present(outcome.input()), outcome.forWord(), null));
        both.addAll(constant(present(outcome.input()).not(), outcome.forNull(), null));
        return both;
    }

    private static List<Piece> constant(RowCondition where, @Nullable Object value, @Nullable TextDomain domain) {
        if (value == null) {
            return List.of();
        }
        return List.of(new Piece(
                where,
                ColumnSum.of(
                        domain != null && value instanceof String text
                                ? BigInteger.valueOf(domain.code(text))
                                : Values.number(value))));
    }

    /** Takes the narrower factor value by value. */
    private List<Piece> product(Expr a, Expr b) {
        boolean first = isStepwise(a)
                || (!isStepwise(b) && a.range().size().compareTo(b.range().size()) <= 0);
        return cross(points(first ? a : b), pieces(first ? b : a, null), (factor, sum) -> sum.times(factor.constant()));
    }

    private boolean isStepwise(Expr e) {
        return pieces(e, null).stream().allMatch(piece -> piece.value().isConstant());
    }

    /** Each quotient comes from an interval of dividends, so a wide column may be divided if the divisor is large too. */
    private List<Piece> quotient(Expr e) {
        List<Piece> split = new ArrayList<>();
        for (Piece divisor : divisors(e)) {
            BigInteger by = divisor.value().constant(), size = by.abs(), slack = size.subtract(ONE);
            for (Piece dividend : pieces(e.operand(0), null)) {
                ColumnSum sum = dividend.value();
                Range quotients = new Range(sum.min().divide(size), sum.max().divide(size));
                spend(quotients.size());
                for (BigInteger q = quotients.min(); quotients.contains(q); q = q.add(ONE)) {
                    BigInteger from = q.multiply(size).subtract(q.signum() > 0 ? ZERO : slack);
                    BigInteger end = q.multiply(size).add(q.signum() < 0 ? ONE : size);
                    split.add(new Piece(
                            RowCondition.all(List.of(
                                    divisor.where(),
                                    dividend.where(),
                                    RowCondition.isNegative(sum.minus(ColumnSum.of(from)))
                                            .not(),
                                    RowCondition.isNegative(sum.minus(ColumnSum.of(end))))),
                            ColumnSum.of(by.signum() < 0 ? q.negate() : q)));
                }
            }
        }
        return split;
    }

    /** The bits of a month's first day follow no pattern, so each of them tests every month. */
    private List<Piece> months(Expr month) {
        List<Piece> months = points(month);
        if (months.size() > MAX_MONTHS) {
            throw new Unscannable(
                    "it needs the first day of more than " + MAX_MONTHS + " months; bound the date in WHERE");
        }
        return months;
    }

    /** Each month, quarter or year comes from an interval of times. */
    private List<Piece> periods(Expr e) {
        BigInteger months = e.operand(1).range().min(),
                unitsInDay = e.operand(2).range().min();
        List<Piece> split = new ArrayList<>();
        for (Piece time : pieces(e.operand(0), null)) {
            spend(e.range().size());
            RowCondition begun = RowCondition.TRUE;
            for (BigInteger period : e.range().members().toList()) {
                BigInteger end =
                        Months.firstDay(period.add(ONE).multiply(months)).multiply(unitsInDay);
                RowCondition before = RowCondition.isNegative(time.value().minus(ColumnSum.of(end)));
                split.add(new Piece(RowCondition.all(List.of(time.where(), begun, before)), ColumnSum.of(period)));
                begun = before.not();
            }
        }
        return split;
    }

    private List<Piece> divisors(Expr division) {
        return points(division.operand(1)).stream()
                .filter(piece -> piece.value().constant().signum() != 0)
                .toList();
    }

    private List<Piece> points(Expr e) {
        List<Piece> points = new ArrayList<>();
        values(e, null).forEach((value, where) -> points.add(new Piece(where, ColumnSum.of(value))));
        return points;
    }

    private static List<Piece> extreme(RowCondition where, ColumnSum a, ColumnSum b, boolean least) {
        RowCondition less = RowCondition.isNegative(a.minus(b));
        return within(where, List.of(new Piece(less, least ? a : b), new Piece(less.not(), least ? b : a)));
    }

    private List<Piece> cross(
            List<Piece> left, List<Piece> right, BiFunction<ColumnSum, ColumnSum, ColumnSum> combine) {
        spend(BigInteger.valueOf((long) left.size() * right.size()));
        List<Piece> pairs = new ArrayList<>();
        for (Piece a : left) {
            for (Piece b : within(a.where(), right)) {
                pairs.add(new Piece(b.where(), combine.apply(a.value(), b.value())));
            }
        }
        return pairs;
    }

    private static List<Piece> within(RowCondition where, List<Piece> pieces) {
        return pieces.stream()
                .map(piece -> new Piece(where.and(piece.where()), piece.value()))
                .filter(piece -> !piece.where().equals(RowCondition.FALSE))
                .toList();
    }

    /** A value with few possibilities, as the least of them plus a count for each bit of the rest. */
    private RowMeasure byBits(SortedMap<BigInteger, RowCondition> values) {
        BigInteger least = values.isEmpty() ? ZERO : values.firstKey();
        RowMeasure sum = RowMeasure.of(least);
        for (int bit = 0;
                !values.isEmpty() && bit < values.lastKey().subtract(least).bitLength();
                bit++) {
            List<RowCondition> set = new ArrayList<>();
            for (var value : values.entrySet()) {
                if (value.getKey().subtract(least).testBit(bit)) {
                    set.add(value.getValue());
                }
            }
            sum = sum.plus(
                    RowMeasure.choose(RowCondition.any(set), RowMeasure.of(ONE.shiftLeft(bit)), RowMeasure.ZERO));
        }
        return sum;
    }

    private RowMeasure orZero(Expr e, RowMeasure measure) {
        return RowMeasure.choose(present(e), measure, RowMeasure.ZERO);
    }

    private RowCondition operandsPresent(Expr e) {
        return RowCondition.all(e.operands().stream().map(this::present).toList());
    }

    /** Where an IF or a COALESCE takes its {@link #first} value. */
    private RowCondition chooser(Expr choice) {
        return choice.op() == Op.IF ? is(choice.operand(0), true) : present(choice.operand(0));
    }

    private static Expr first(Expr choice) {
        return choice.operand(choice.operands().size() - 2);
    }

    private static RowCondition either(RowCondition condition, RowCondition then, RowCondition otherwise) {
        return then.equals(otherwise)
                ? then
                : condition.and(then).or(condition.not().and(otherwise));
    }

    private void spend(BigInteger count) {
        if (count.compareTo(BigInteger.valueOf(Math.min(MAX_PIECES, MAX_ALL_PIECES - made))) > 0) {
            throw new Unscannable(
                    "a quotient, a remainder, a computed key, MIN, MAX or a compared product is taken value"
                            + " by value, and one here has more than " + MAX_PIECES + " values");
        }
        made += count.longValue();
    }

    private <T> T once(Map<Lowered, T> known, Aspect aspect, Expr e, @Nullable TextDomain domain, Supplier<T> lower) {
        Lowered key = new Lowered(
                aspect,
                e,
                domain,
                tests.below(e).stream()
                        .map(test -> tests.outcome(test, textCase))
                        .toList());
        T value = known.get(key);
        if (value == null) {
            value = lower.get();
            known.put(key, value);
        }
        return value;
    }
}
