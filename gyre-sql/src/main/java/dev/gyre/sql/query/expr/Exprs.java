package dev.gyre.sql.query.expr;

import dev.gyre.sql.query.expr.Expr.Traits;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds one expression graph: shares equal nodes, folds constants, and works out each node's traits. */
public final class Exprs {
    private record Key(Op op, List<Expr> operands, @Nullable Object payload, Traits traits) {}

    private static final int LONGEST_CHAIN = 16;

    private final Map<Key, Expr> nodes = new HashMap<>();
    private final List<Expr> fresh = new ArrayList<>();
    private long requests;

    public Expr input(int index, Traits traits) {
        return intern(Op.INPUT, List.of(), index, traits);
    }

    /** A secret value of which planning knows the range alone, so that the plan is the same whatever the value. */
    public Expr parameter(int index, Range range, boolean text) {
        return intern(Op.PARAMETER, List.of(), index, new Traits(range, false, text, true));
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

    /** How many operations have been asked for, whether or not they made a node. */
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
            return constant(op.apply(values));
        }
        Expr simpler = simplify(op, operands);
        return simpler != null ? simpler : intern(op, operands, null, traits(op, operands));
    }

    private Expr intern(Op op, List<Expr> operands, @Nullable Object payload, Traits traits) {
        if (op != Op.CONSTANT && traits.range().isPoint() && !traits.nullable() && !traits.text()) {
            return constant(traits.range().min());
        }
        return nodes.computeIfAbsent(new Key(op, operands, payload, traits), _ -> {
            fresh.add(new Expr(nodes.size(), op, operands, payload, traits));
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
        if ((op.isStrict() && (a.isNull() || b.isNull()))
                || (op.divides() && b.range().nonzeroParts().isEmpty())) {
            return constant(null);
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

    private static Traits traits(Op op, List<Expr> operands) {
        Expr a = operands.getFirst();
        Expr b = operands.getLast();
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
            default -> false;
        };
        Range range = switch (op) {
            case IF, COALESCE ->
                results.stream()
                        .filter(result -> !result.isNull())
                        .map(Expr::range)
                        .reduce(Range::hull)
                        .orElseThrow();
            case EQUAL, LESS -> a.text() ? Range.BOOLEAN : comparison(op, a.range(), b.range());
            case NOT, AND, OR, IS_NULL -> Range.BOOLEAN;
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
