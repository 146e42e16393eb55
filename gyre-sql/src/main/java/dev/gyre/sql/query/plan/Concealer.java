package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.query.expr.Builtins;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Labels;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites expressions that hold {@linkplain Op#SEALED sealed} constants into ones that the server may read. Only
 * conditions can be. A comparison becomes one with a {@link Op#PARAMETER}, which the key holder rounds to the other
 * side's scale and clamps to just beyond its range. Text is compared by its rank, and any other condition on one text
 * column becomes a {@link Op#MEMBER} of a set of codes. The outcome depends on no sealed value.
 */
public final class Concealer {
    /** The largest dictionary whose hidden set has a bit for each entry. Each takes two products a row, and 32 KiB. */
    private static final int MAX_SET = 4_096;
    /** A set over a larger dictionary is so many hidden ranges of codes. */
    private static final int RUNS = 32;

    /** Beyond so many hidden bits in one expression, it is cheaper to send the rows, where that is allowed. */
    private static final int CHEAP_BITS = 2_048;

    /** Where expressions are taken apart, and where the server's are built, in an order that their shape alone sets. */
    private final Exprs source, target = new Exprs();

    private final Catalog catalog;
    private final Map<Expr, Optional<Expr>> known = new HashMap<>();
    private final List<HiddenValue> values = new ArrayList<>();
    private int bits;

    Concealer(Exprs source, Catalog catalog) {
        this.source = source;
        this.catalog = catalog;
    }

    /** A fragment as the server may read it, and what to encrypt for it, in the order of the hidden bits. */
    public record Concealed(QueryPlan plan, List<HiddenValue> values) {}

    /** The server's half of a plan. Of the key holder's, it keeps only how many codes each column has.
     *
     * @param places gives a joined table its place among those of the prepared query
     */
    public static Concealed conceal(QueryPlan plan, IntUnaryOperator places) {

        Concealer concealer = new Concealer(plan.secretFilter().graph(), plan.table());
        PartPlan stub = new PartPlan(
                plan.client().domains(),
                new ClientOperator.Receive(plan.columns().size()),
                List.of());
        return new Concealed(
                new QueryPlan((Relation.Computation) concealer.relation(plan.server(), places), stub, null),
                List.copyOf(concealer.values));
    }

    private Relation relation(Relation node, IntUnaryOperator places) {
        Relation over = node.withSources(
                node.sources().stream().map(source -> relation(source, places)).toList());
        return switch (over) {
            case Relation.Filter filter -> new Relation.Filter(filter.source(), required(filter.condition()));
            case Relation.Project rows -> new Relation.Project(rows.source(), rows.firstId(), columns(rows));
            case Relation.Aggregate groups ->
                new Relation.Aggregate(groups.source(), groups.firstId(), columns(groups));
            case Relation.Join(Relation rows, ClearJoin join) ->
                new Relation.Join(
                        rows,
                        new ClearJoin(
                                join.source()
                                        .on(
                                                places.applyAsInt(join.source().table()),
                                                join.source().catalog()),
                                join.keys().stream().map(this::required).toList(),
                                join.ids(),
                                join.partners()));
            case Relation.TableScan _, Relation.Limit _ -> over;
        };
    }

    private List<QueryPlan.Column> columns(Relation.Computation node) {
        return node.columns().stream()
                .<QueryPlan.Column>map(column -> switch (column) {
                    case QueryPlan.Value(Expr value, boolean secret, Range range) ->
                        new QueryPlan.Value(required(value), secret, range);
                    case QueryPlan.Measure(Reducer reducer, Expr value, boolean secret, Range range) ->
                        new QueryPlan.Measure(reducer, required(value), secret, range);
                    case QueryPlan.ClearKey(Expr value) -> new QueryPlan.ClearKey(required(value));
                    case QueryPlan.SecretKey key -> new QueryPlan.SecretKey(required(key.value()), key.candidates());
                })
                .toList();
    }

    private Expr required(Expr value) {
        return of(value).orElseThrow(() -> new IllegalStateException("the plan has a constant that cannot be hidden"));
    }

    /** Empty if only the key holder can compute it without showing a constant. */
    Optional<Expr> of(Expr value) {
        Optional<Expr> form = known.get(value);
        if (form == null) {
            form = value.sealed() ? hidden(value) : copy(value);
            known.put(value, form);
        }
        return form;
    }

    private Optional<Expr> copy(Expr value) {
        List<Expr> operands = new ArrayList<>();
        for (Expr operand : value.operands()) {
            Optional<Expr> form = of(operand);
            if (form.isEmpty()) {
                return form;
            }
            operands.add(form.get());
        }
        if (value.op() == Op.NOT && operands.getFirst().op() == Op.NOT) {
            return Optional.of(operands.getFirst().operand(0));
        }
        return Optional.of(target.restore(value.op(), operands, value.payload(), value.traits()));
    }

    private Optional<Expr> hidden(Expr value) {
        Expr text = onlyText(value);
        return switch (value.op()) {
            case EQUAL, LESS -> {
                Expr a = value.operand(0), b = value.operand(1);
                Expr column = Polynomial.isFixed(a) ? b : a, literal = column == a ? b : a;
                if (a.text() && Polynomial.isFixed(literal) && !literal.nullable()) {
                    String word = (String) Objects.requireNonNull(Polynomial.evaluate(literal));

                    if (column == text) {
                        yield Optional.of(rank(value.op(), column, word, column == a));

                    } else if (value.op() == Op.EQUAL && column.op() == Op.LABEL && column.operand(0) == text) {
                        BigInteger code = BigInteger.valueOf(Labels.list(column).indexOf(word));
                        yield of(column.operand(0)).map(x -> test(Op.EQUAL, x, -1, _ -> code));
                    }
                }
                yield text != null ? set(value, text) : a.text() ? Optional.empty() : comparison(value);
            }
            case IS_NULL -> {
                Expr present = Polynomial.presence(source, value.operand(0));
                boolean simpler = present.op() != Op.NOT || present.operand(0) != value;
                yield simpler ? of(present).map(target::not) : copy(value);
            }
            case SEALED ->
                text != null && !value.text() && value.range().isBoolean() ? set(value, text) : Optional.empty();
            default -> copy(value);
        };
    }

    /** The one encrypted text column or enum that a value reads, if it reads nothing else. */
    private @Nullable Expr onlyText(Expr value) {
        List<Expr> inputs = Expr.inOrder(List.of(value)).stream()
                .filter(node -> node.op() == Op.INPUT)
                .toList();
        Expr only = inputs.size() == 1 && inputs.getFirst().secret() ? inputs.getFirst() : null;
        return only != null && (only.text() || catalog.column(only.input()).type() instanceof ColumnType.Enumerated)
                ? only
                : null;
    }

    /** A text column as the number that it is stored as. */
    private Expr code(Expr text) {
        Range codes = Range.of(
                0,
                text.text()
                        ? catalog.dictionarySize(text.input()) - 1L
                        : (1L << text.range().bits()) - 1);
        return target.input(text.input(), new Expr.Traits(codes, text.nullable(), false, true));
    }

    private Expr rank(Op op, Expr text, String word, boolean columnFirst) {
        Expr code = code(text);
        Expr test = test(op, code, text.input(), words -> {
            int found = Collections.binarySearch(words, word, Dictionary.ORDER);
            if (op == Op.EQUAL) {
                return BigInteger.valueOf(found);
            }
            return BigInteger.valueOf(found < 0 ? -found - 1 : columnFirst ? found : found + 1);
        });
        return op == Op.EQUAL || columnFirst ? test : target.not(test);
    }

    private Optional<Expr> set(Expr condition, Expr text) {
        Expr code = code(text);
        int size = code.range().size().intValueExact(), column = text.text() ? text.input() : -1;
        Formula formula = Formula.of(List.of(condition));
        if ((size > MAX_SET && !catalog.keepsRows()) || chooses(condition)) {
            return Optional.empty();
        }
        if (text.nullable() && formula.evaluate(_ -> null).getFirst() != null) {
            throw new IllegalStateException("a function that skips NULL was not sealed as a choice");
        }
        String name = catalog.column(text.input()).name();
        IdentityHashMap<List<String>, BitSet> sets = new IdentityHashMap<>();
        Function<List<String>, BitSet> members = words -> sets.computeIfAbsent(
                words,
                _ -> members(
                        formula,
                        text.text() ? words : text.range().withZero().members().toList(),
                        name));
        if (size > MAX_SET) {
            List<Expr> runs = new ArrayList<>();
            for (int run = 0; run < RUNS; run++) {
                int start = 2 * run;
                Expr before = test(Op.LESS, code, column, words -> edge(members.apply(words), start, name));
                runs.add(target.call(
                        Op.AND,
                        target.not(before),
                        test(Op.LESS, code, column, words -> edge(members.apply(words), start + 1, name))));
            }
            return Optional.of(target.tree(Op.OR, runs));
        }
        Expr member = target.restore(
                Op.MEMBER, List.of(code), bits, new Expr.Traits(Range.BOOLEAN, text.nullable(), false, true));
        add(new HiddenValue(
                size,
                null,
                column,
                words -> members.apply(words).stream()
                        .boxed()
                        .reduce(BigInteger.ZERO, BigInteger::setBit, BigInteger::or)));
        return Optional.of(member);
    }

    /** The places of the stored values for which a condition on the column of this name holds. */
    private static BitSet members(Formula condition, List<?> stored, String name) {
        BitSet set = new BitSet();
        for (int code = 0; code < stored.size(); code++) {
            Object word = stored.get(code);
            Object holds = condition.evaluate(_ -> word).getFirst();
            if (holds == null) {
                throw new GyreException(
                        ErrorCode.NOT_SUPPORTED,
                        "a condition on " + name + " is NULL for some of its words, which a hidden set cannot say");
            }
            set.set(code, Values.isTrue(holds));
        }
        return set;
    }

    /** Where a set's runs start and end, in turn. Those that it lacks are empty. */
    private static BigInteger edge(BitSet set, int index, String name) {
        List<Integer> edges = new ArrayList<>();
        for (int start = set.nextSetBit(0); start >= 0; start = set.nextSetBit(edges.getLast())) {
            edges.addAll(List.of(start, set.nextClearBit(start)));
        }
        if (edges.size() > 2 * RUNS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the words of " + name + " that pass lie in " + edges.size() / 2
                            + " separate stretches of its sorted dictionary, and the limit for one so large is " + RUNS
                            + "; narrow the condition, or ask for all rows");
        }
        return BigInteger.valueOf(index < edges.size() ? edges.get(index) : 0);
    }

    /**
     * Whether some constant could make it NULL for a word, or anything but NULL for NULL. Its shape alone decides, so
     * of what is sealed whole, only the last value that it is tied to is looked into.
     */
    static boolean chooses(Expr value) {
        if (value.op() == Op.SEALED) {
            return chooses(value.operand(1));
        }
        return !value.operands().isEmpty()
                && (!value.op().isStrict()
                        || value.op().divides()
                        || (value.op() == Op.CALL
                                && !Builtins.named((String) Objects.requireNonNull(
                                                value.operand(0).payload()))
                                        .isTotal())
                        || value.operands().stream().anyMatch(Concealer::chooses));
    }

    /** Brings it to k x + c = 0 or k x + c &lt; 0, where the server may read x. */
    private Optional<Expr> comparison(Expr test) {
        Polynomial sum = Polynomial.of(source, source.call(Op.SUBTRACT, test.operand(0), test.operand(1)));
        if (sum == null || sum.chooses()) {
            return Optional.empty();
        }
        SequencedMap<Expr, Expr> terms = new LinkedHashMap<>(sum.terms());
        BigInteger c = number(Objects.requireNonNullElse(terms.remove(source.number(1)), source.number(0)));
        boolean plain = terms.values().stream()
                .allMatch(by -> by.isConstant() && number(by).signum() != 0);
        if (terms.isEmpty() || (terms.size() > 1 && !plain)) {
            return Optional.empty();
        }
        BigInteger first = number(terms.firstEntry().getValue());
        BigInteger common = terms.values().stream().map(Concealer::number).reduce(BigInteger.ZERO, BigInteger::gcd);
        BigInteger k = first.signum() < 0 ? common.negate() : common;
        List<Expr> parts = new ArrayList<>();
        terms.forEach((product, by) -> parts.add(
                plain
                        ? source.call(
                                Op.MULTIPLY, product, source.constant(number(by).divide(k)))
                        : product));
        return of(source.tree(Op.ADD, parts))
                .filter(x -> !x.isConstant())
                .map(x -> threshold(test.op(), x, k, c, plain));
    }

    /** @param plain whether the server may know the sign of k. If not, the test is that x lies between two bounds */
    private Expr threshold(Op op, Expr x, BigInteger k, BigInteger c, boolean plain) {
        BigInteger least = x.range().min(), beyond = x.range().max().add(BigInteger.ONE), from, to;
        if (k.signum() == 0) {
            from = least;
            to = (op == Op.EQUAL ? c.signum() == 0 : c.signum() < 0) ? beyond : least;
        } else {
            BigInteger floor = root(k, c, RoundingMode.FLOOR), ceiling = root(k, c, RoundingMode.CEILING);
            from = op == Op.EQUAL ? ceiling : k.signum() > 0 ? least : floor.add(BigInteger.ONE);
            to = op == Op.EQUAL ? floor.add(BigInteger.ONE) : k.signum() > 0 ? ceiling : beyond;
        }
        if (plain && op == Op.EQUAL) {
            return test(op, x, -1, _ -> from.compareTo(to) < 0 ? from : beyond);
        }
        Expr above = plain && k.signum() > 0 ? target.truth(true) : target.not(test(Op.LESS, x, -1, _ -> from));
        return plain && k.signum() < 0 ? above : target.call(Op.AND, above, test(Op.LESS, x, -1, _ -> to));
    }

    private static BigInteger root(BigInteger k, BigInteger c, RoundingMode rounding) {
        return new BigDecimal(c.negate()).divide(new BigDecimal(k), 0, rounding).toBigInteger();
    }

    /** x = p or x &lt; p. A value outside x's range is replaced by one at its edge that gives the same outcome. */
    private Expr test(Op op, Expr x, int column, Function<List<String>, BigInteger> p) {
        Range range = new Range(x.range().min(), x.range().max().add(BigInteger.ONE)).withZero();
        Expr parameter = target.parameter(bits, range, false);
        add(new HiddenValue(range.bits() + 1, range, column, words -> {
            BigInteger value = p.apply(words);
            return op == Op.EQUAL && !range.contains(value)
                    ? range.max()
                    : value.max(range.min()).min(range.max());
        }));
        return target.restore(
                op, List.of(x, parameter), null, new Expr.Traits(Range.BOOLEAN, x.nullable(), false, true));
    }

    /** Whether what it has hidden so far is worth computing at the server. */
    boolean isAffordable() {
        return catalog.lookupRows() > 0 || bits <= (catalog.keepsRows() ? 2 * MAX_SET : CHEAP_BITS);
    }

    private void add(HiddenValue value) {
        values.add(value);
        bits += value.bits();
    }

    private static BigInteger number(Expr fixed) {
        return Values.number(Polynomial.evaluate(fixed));
    }

    /**
     * A value that only the key holder can compute, on its largest parts that the server can.
     *
     * @param received gives the key holder's expression for such a part
     */
    Expr lift(Expr value, UnaryOperator<Expr> received) {
        return lift(value, received, false, new HashMap<>());
    }

    private boolean isForServer(Expr value) {
        Concealer alone = new Concealer(source, catalog);
        return alone.of(value).isPresent() && alone.isAffordable();
    }

    /** @param inside whether this is within what was sealed whole, where only columns are known to hold no constant */
    private Expr lift(Expr value, UnaryOperator<Expr> received, boolean inside, Map<List<?>, Expr> done) {
        Expr lifted = done.get(List.of(value, inside));
        if (lifted != null) {
            return lifted;
        }
        if (value.isConstant()) {
            return value;
        }
        if (value.op() == Op.INPUT || (!inside && !Polynomial.isScaled(value) && isForServer(value))) {
            lifted = received.apply(value);
        } else {
            // The columns that a sealed value is tied to come first, so that its own shape sets no order.
            List<Expr> operands = new ArrayList<>();
            boolean sealed = value.op() == Op.SEALED;
            for (Expr operand : sealed ? value.operands().reversed() : value.operands()) {
                operands.add(lift(operand, received, inside || sealed, done));
            }
            lifted = source.restore(
                    value.op(), sealed ? operands.reversed() : operands, value.payload(), value.traits());
        }
        done.put(List.of(value, inside), lifted);
        return lifted;
    }
}
