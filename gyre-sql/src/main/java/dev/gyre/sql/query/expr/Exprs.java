package dev.gyre.sql.query.expr;

import dev.gyre.sql.query.expr.Expr.Traits;
import dev.gyre.sql.table.Dictionary;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds one expression graph: shares equal nodes, folds constants, and works out each node's traits. */
public final class Exprs {
    private static final int CHARACTERS_A_REQUEST = 16;

    private record Key(Op op, List<Expr> operands, @Nullable Object payload, Traits traits) {}

    private static final int LONGEST_CHAIN = 16;

    /** The range of a sealed number holds at least this, so that nothing is folded by it. */
    private static final Range ANY_NUMBER =
            new Range(BigInteger.ONE.shiftLeft(Long.SIZE).negate(), BigInteger.ONE.shiftLeft(Long.SIZE));

    private final Map<Key, Expr> nodes = new HashMap<>();
    private final List<Expr> fresh = new ArrayList<>();
    private final Map<Expr, Expr> hashes = new HashMap<>();
    private final Set<Integer> clearColumns = new HashSet<>();
    /** In a query that is being prepared, what reads a result of the key holder's. Its range may come from constants. */
    private final Set<Expr> derived = new HashSet<>();

    private long requests;
    private boolean seals;

    public Expr input(int index, Traits traits) {
        return intern(Op.INPUT, List.of(), index, traits);
    }

    /** A secret value of which planning knows the range alone, so that the plan is the same whatever the value. */
    public Expr parameter(int index, Range range, boolean text) {
        return intern(Op.PARAMETER, List.of(), index, new Traits(range, false, text, true));
    }

    /** Makes this the graph of a query that is being prepared. */
    public void sealConstants() {
        seals = true;
    }

    public boolean seals() {
        return seals;
    }

    /** Notes, before any node reads it, that the server holds a column in the clear. */
    public void noteClear(int column) {
        clearColumns.add(column);
    }

    /** Whether a constant that meets this value must be sealed: it reads more than the server's clear columns. */
    public boolean guards(Expr value) {
        return seals && (value.secret() || derived.contains(value));
    }

    /** A constant number that is {@link Op#SEALED}. */
    public Expr sealed(Expr number) {
        return sealed(number, List.of(), false, false);
    }

    /**
     * A {@link Op#SEALED} value. No two are one node, and its traits are the same whatever it is.
     *
     * @param read what it was computed from; nothing for a constant
     */
    public Expr sealed(Expr value, List<Expr> read, boolean truth, boolean text) {
        Range range = truth ? Range.BOOLEAN : ANY_NUMBER.hull(value.range());
        Traits traits = new Traits(range, !read.isEmpty(), text, true);
        Expr sealed = value;
        for (Expr source : read.isEmpty() ? List.of(value) : read) {
            sealed = intern(Op.SEALED, List.of(sealed, source), nodes.size(), traits);
        }
        return sealed;
    }

    /** A node of another graph, rebuilt as it was. */
    public Expr restore(Op op, List<Expr> operands, @Nullable Object payload, Traits traits) {
        return intern(op, operands, payload, traits);
    }

    public Expr constant(@Nullable Object value) {
        Range range = Range.only(value instanceof BigInteger number ? number : BigInteger.ZERO);
        return intern(Op.CONSTANT, List.of(), value, new Traits(range, value == null, value instanceof String, false));
    }

    public Expr number(long value) {
        return constant(BigInteger.valueOf(value));
    }

    public Expr truth(boolean value) {
        return constant(Values.of(value));
    }

    public Expr not(Expr condition) {
        return call(Op.NOT, condition);
    }

    public Expr isPresent(Expr value) {
        return not(call(Op.IS_NULL, value));
    }

    /** The result, or NULL where the value is NULL. */
    public Expr unlessNull(Expr value, Expr result) {
        return call(Op.IF, isPresent(value), result, constant(null));
    }

    /** The result beside the first condition that is true, or else the last result. A long list is halved, to stay shallow. */
    public Expr choose(List<Expr> conditions, List<Expr> results) {
        int count = conditions.size();
        if (count == 0) {
            return results.getFirst();
        }
        int half = count <= LONGEST_CHAIN ? 1 : count / 2;
        return call(
                Op.IF,
                tree(Op.OR, conditions.subList(0, half)),
                choose(conditions.subList(0, half - 1), results.subList(0, half)),
                choose(conditions.subList(half, count), results.subList(half, count + 1)));
    }

    /** A {@link Fraction}, whose range bounds its size. It is never folded, as a stored constant cannot hold one. */
    public Expr fraction(Expr numerator, Expr denominator) {
        Range range = numerator.range().hull(Range.BOOLEAN);
        boolean secret = numerator.secret() || denominator.secret();
        return intern(Op.FRACTION, List.of(numerator, denominator), null, new Traits(range, true, false, secret));
    }

    /** A fraction's {@link Op#NUMERATOR} or {@link Op#DENOMINATOR}. */
    public Expr term(Op op, Expr fraction, Range range) {
        return intern(op, List.of(fraction), null, fraction.traits().with(range));
    }

    /** A varchar's text. Tests of it for equality and for NULL read its hash instead, which the server can do. */
    public Expr unsealed(Expr key, Expr sealed, Expr hash) {
        Expr text = call(Op.UNSEAL, key, sealed);
        if (!text.isConstant()) {
            hashes.put(text, hash);
        }
        return text;
    }

    /** The hash of a varchar or of a literal; null for other text. */
    public @Nullable Expr hash(Expr text) {
        return text.payload() instanceof String literal ? constant(Dictionary.hash(literal)) : hashes.get(text);
    }

    /** A {@link Builtin} on up to three arguments. */
    public Expr builtin(String name, List<Expr> arguments) {
        return call(
                Op.CALL,
                Stream.of(List.of(constant(name)), arguments, Collections.nCopies(3 - arguments.size(), number(0)))
                        .flatMap(List::stream)
                        .toArray(Expr[]::new));
    }

    /** The quotient by a positive divisor, rounded down. */
    public Expr floorDivide(Expr dividend, Expr divisor) {
        if (dividend.op() == Op.MULTIPLY && dividend.operand(1) == divisor && divisor.isConstant()) {
            return dividend.operand(0);
        }
        if (!dividend.range().isSigned() || is(divisor, 1)) {
            return call(Op.DIVIDE, dividend, divisor);
        }
        if (divisor.isConstant() && divisor.payload() instanceof BigInteger by) {
            BigInteger least = Values.floorDivide(dividend.range().min(), by);
            return call(
                    Op.ADD,
                    call(Op.DIVIDE, call(Op.SUBTRACT, dividend, constant(least.multiply(by))), divisor),
                    constant(least));
        }
        Expr push = call(Op.IF, call(Op.LESS, dividend, number(0)), call(Op.SUBTRACT, divisor, number(1)), number(0));
        return call(Op.DIVIDE, call(Op.SUBTRACT, dividend, push), divisor);
    }

    /** What {@link #floorDivide} by a constant leaves, which is never negative. */
    public Expr floorRemainder(Expr dividend, BigInteger divisor) {
        BigInteger least = Values.floorDivide(dividend.range().min().min(BigInteger.ZERO), divisor);
        return call(Op.REMAINDER, call(Op.SUBTRACT, dividend, constant(least.multiply(divisor))), constant(divisor));
    }

    /** How many operations have been asked for, whether or not they made a node. One on long constants counts as many. */
    public long requests() {
        return requests;
    }

    /** The nearest whole quotient. A half goes away from zero: add half the divisor that way, and truncate. */
    public Expr divideHalfUp(Expr dividend, Expr divisor) {
        if (is(divisor, 1)) {
            return dividend;
        }
        Expr half = call(Op.DIVIDE, call(Op.ABS, divisor), number(2));
        Expr push = call(Op.IF, call(Op.LESS, dividend, number(0)), call(Op.SUBTRACT, number(0), half), half);
        return call(Op.DIVIDE, call(Op.ADD, dividend, push), divisor);
    }

    /** An associative operation over one or more operands, as a balanced tree. */
    public Expr tree(Op op, List<Expr> operands) {
        int half = operands.size() / 2;
        return half == 0
                ? operands.getFirst()
                : call(op, tree(op, operands.subList(0, half)), tree(op, operands.subList(half, operands.size())));
    }

    /** The same value, known to lie in a range that interval arithmetic does not find. */
    public Expr within(Expr value, Range range) {
        return value.isConstant()
                ? value
                : intern(
                        value.op(),
                        value.operands(),
                        value.payload(),
                        value.traits().with(value.range().intersect(range)));
    }

    public Expr call(Op op, Expr... arguments) {
        requests++;
        List<Expr> operands = List.of(arguments);
        if (operands.stream().allMatch(Expr::isConstant)) {
            List<@Nullable Object> values = new ArrayList<>();
            operands.forEach(operand -> values.add(operand.payload()));
            Object value = op.apply(values);
            values.add(value);
            values.forEach(each -> requests += each instanceof String text ? text.length() / CHARACTERS_A_REQUEST : 0);
            return constant(value);
        }
        Expr simpler = simplify(op, operands);
        return simpler != null ? simpler : intern(op, operands, null, traits(op, operands));
    }

    private Expr intern(Op op, List<Expr> operands, @Nullable Object payload, Traits traits) {
        if (op != Op.CONSTANT && traits.range().isPoint() && !traits.nullable() && !traits.text()) {
            return constant(traits.range().min());
        }
        return nodes.computeIfAbsent(new Key(op, operands, payload, traits), _ -> {
            fresh.add(new Expr(this, nodes.size(), op, operands, payload, traits));
            if (seals
                    && (op == Op.INPUT
                            ? !traits.secret()
                                    && !clearColumns.contains(fresh.getLast().input())
                            : operands.stream().anyMatch(derived::contains))) {
                derived.add(fresh.getLast());
            }
            return fresh.getLast();
        });
    }

    /** The nodes that were made since the last call, for the caller to check against its limits. */
    public List<Expr> takeNew() {
        List<Expr> made = List.copyOf(fresh);
        fresh.clear();
        return made;
    }

    private @Nullable Expr simplify(Op op, List<Expr> operands) {
        Expr a = operands.getFirst();
        Expr b = operands.getLast();
        if ((op.isStrict() && operands.stream().anyMatch(Expr::isNull))
                || (op.divides() && b.range().nonzeroParts().isEmpty())) {
            return constant(null);
        }
        if ((op == Op.EQUAL || op == Op.IS_NULL) && (hashes.containsKey(a) || hashes.containsKey(b))) {
            Expr left = hash(a);
            Expr right = hash(b);
            if (left != null && right != null) {
                return op == Op.EQUAL ? call(op, left, right) : call(op, left);
            }
        }
        Expr onCodes = new Labels(this).simplify(op, operands);
        if (onCodes != null) {
            return onCodes;
        }
        return switch (op) {
            case ADD -> other(a, b, 0);
            case SUBTRACT -> is(b, 0) ? a : null;
            case MULTIPLY -> other(a, b, 1);
            case DIVIDE -> is(b, 1) ? a : null;
            case ABS -> a.range().isSigned() ? null : a;
            case AND -> is(a, 0) || is(b, 0) ? truth(false) : other(a, b, 1);
            case OR -> is(a, 1) || is(b, 1) ? truth(true) : other(a, b, 0);
            case IS_NULL -> a.nullable() ? null : truth(false);
            case IF -> a.isTrue() ? operands.get(1) : a.isConstant() || b == operands.get(1) ? b : null;
            case COALESCE -> a.isNull() ? b : !a.nullable() || b.isNull() ? a : null;
            default -> null;
        };
    }

    /** The one operand, if the other is this identity. */
    private static @Nullable Expr other(Expr a, Expr b, long identity) {
        return is(a, identity) ? b : is(b, identity) ? a : null;
    }

    private static boolean is(Expr expr, long value) {
        return expr.isConstant() && BigInteger.valueOf(value).equals(expr.payload());
    }

    private Traits traits(Op op, List<Expr> operands) {
        Expr a = operands.getFirst();
        Expr b = operands.getLast();
        if (op == Op.CALL) {
            return Builtins.named(Values.text(a.payload())).traits(operands.subList(1, operands.size()));
        }
        List<Expr> results = op == Op.IF ? operands.subList(1, 3) : operands;
        boolean nullable = switch (op) {
            case IS_NULL -> false;
            case COALESCE -> b.nullable();
            default ->
                results.stream().anyMatch(Expr::nullable)
                        || (op.divides() && b.range().contains(BigInteger.ZERO));
        };
        boolean text = switch (op) {
            case IF, COALESCE, LEAST, GREATEST -> results.stream().anyMatch(Expr::text);
            case LABEL, UNSEAL -> true;
            default -> false;
        };
        Range range = switch (op) {
            case IF, COALESCE ->
                results.stream()
                        .filter(result -> !result.isNull())
                        .map(Expr::range)
                        .reduce(Range::hull)
                        .orElseThrow();
            case EQUAL, LESS ->
                a.text() || derived.contains(a) || derived.contains(b)
                        ? Range.BOOLEAN
                        : comparison(op, a.range(), b.range());
            case NOT, AND, OR, IS_NULL, LABEL, UNSEAL -> Range.BOOLEAN;
            case PERIODS ->
                a.range()
                        .corners(
                                b.range(),
                                (time, unit) -> Months.periods(
                                        time, operands.get(1).range().min(), unit));
            default -> arithmetic(op, a.range(), b.range());
        };
        return new Traits(range, nullable, text, operands.stream().anyMatch(Expr::secret));
    }

    private static Range comparison(Op op, Range a, Range b) {
        if (op == Op.EQUAL) {
            return a.intersect(b).isEmpty() ? Range.of(0, 0) : Range.BOOLEAN;
        }
        return a.corners(b, (x, y) -> Values.of(x.compareTo(y) < 0));
    }

    private static Range arithmetic(Op op, Range a, Range b) {
        return switch (op) {
            case SCORE, PREDICTION -> a;
            case ABS -> a.abs();
            case DIVIDE ->
                b.nonzeroParts().stream()
                        .map(part -> a.corners(part, op::arithmetic))
                        .reduce(Range::hull)
                        .orElseThrow();
            case REMAINDER -> {
                BigInteger largest = b.abs().max().subtract(BigInteger.ONE);
                yield a.withZero().intersect(new Range(largest.negate(), largest));
            }
            default -> a.corners(b, op::arithmetic);
        };
    }
}
