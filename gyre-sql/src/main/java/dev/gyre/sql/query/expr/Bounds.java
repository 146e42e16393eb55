package dev.gyre.sql.query.expr;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;

/**
 * What a filter says of the inputs in the rows that pass it. After {@code WHERE age < 60}, age is
 * not NULL and needs six bits, so all that is computed from it is narrower and cheaper.
 */
public final class Bounds {
    private record Claim(Expr condition, boolean truth) {}

    private final Map<Claim, Map<Integer, Range>> known = new HashMap<>();

    private Bounds() {}

    /** The inputs, by index, that cannot be NULL where the filter is true, and the range of each there. */
    public static Map<Integer, Range> of(Expr filter) {
        Map<Integer, Range> bounds = new HashMap<>(new Bounds().given(filter, true));
        bounds.values().removeIf(Range::isEmpty);
        return bounds;
    }

    private Map<Integer, Range> given(Expr condition, boolean truth) {
        Claim claim = new Claim(condition, truth);
        Map<Integer, Range> bounds = known.get(claim);
        if (bounds == null) {
            bounds = derive(condition, truth);
            known.put(claim, bounds);
        }
        return bounds;
    }

    private Map<Integer, Range> derive(Expr condition, boolean truth) {
        Map<Integer, Range> bounds = new HashMap<>();
        switch (condition.op()) {
            case NOT -> bounds.putAll(given(condition.operand(0), !truth));
            case AND, OR -> {
                bounds.putAll(given(condition.operand(0), truth));
                Map<Integer, Range> right = given(condition.operand(1), truth);
                boolean both = (condition.op() == Op.AND) == truth;
                right.forEach((input, range) -> {
                    if (both) {
                        bounds.merge(input, range, Range::intersect);
                    } else {
                        bounds.computeIfPresent(input, (_, left) -> left.hull(range));
                    }
                });
                if (!both) {
                    bounds.keySet().retainAll(right.keySet());
                }
            }
            case INPUT -> bound(bounds, condition, Range.only(Values.of(truth)));
            case IS_NULL -> {
                if (!truth) {
                    bound(bounds, condition.operand(0), condition.operand(0).range());
                }
            }
            case EQUAL -> {
                Expr a = condition.operand(0);
                Expr b = condition.operand(1);
                bound(bounds, a, truth ? b.range() : a.range());
                bound(bounds, b, truth ? a.range() : b.range());
            }
            case LESS -> {
                Expr low = condition.operand(truth ? 0 : 1);
                Expr high = condition.operand(truth ? 1 : 0);
                BigInteger gap = Values.of(truth);
                bound(
                        bounds,
                        low,
                        new Range(low.range().min(), high.range().max().subtract(gap)));
                bound(
                        bounds,
                        high,
                        new Range(low.range().min().add(gap), high.range().max()));
            }
            default -> {}
        }
        return bounds;
    }

    private static void bound(Map<Integer, Range> bounds, Expr value, Range range) {
        if (value.op() == Op.INPUT) {
            bounds.merge(
                    value.input(), value.text() ? value.range() : value.range().intersect(range), Range::intersect);
        }
    }
}
