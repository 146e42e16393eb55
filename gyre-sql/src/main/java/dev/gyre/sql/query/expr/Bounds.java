package dev.gyre.sql.query.expr;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What a filter says of the inputs in the rows that pass it. After {@code WHERE age < 60}, age is
 * not NULL and needs six bits, so all that is computed from it is narrower and cheaper.
 */
public final class Bounds {
    /** A range of at most so many values is listed when OR joins it to another, so that the gap between them is kept. */
    private static final BigInteger MOST_LISTED = BigInteger.valueOf(1_024);

    /**
     * The values that an input can have. NULL is not among them.
     *
     * @param values all of them, or none if only the range is known
     */
    public record Bound(Range range, Set<Object> values, boolean text) {
        Bound both(Bound other) {
            Range common = range.intersect(other.range);
            Set<Object> kept = new HashSet<>(values.isEmpty() ? other.values : values);
            if (!other.values.isEmpty()) {
                kept.retainAll(other.values);
            }
            kept.removeIf(value -> value instanceof BigInteger number && !common.contains(number));
            return new Bound(common, kept, text);
        }

        Bound either(Bound other) {
            Set<Object> all = listed();
            Set<Object> more = other.listed();
            boolean known = !all.isEmpty() && !more.isEmpty();
            all.addAll(more);
            return new Bound(range.hull(other.range), known ? all : Set.of(), text);
        }

        private Set<Object> listed() {
            boolean small = values.isEmpty() && !text && range.size().compareTo(MOST_LISTED) <= 0;
            return new HashSet<>(small ? range.members().toList() : values);
        }
    }

    private record Claim(Expr condition, boolean truth) {}

    private final Map<Claim, Map<Integer, Bound>> known = new HashMap<>();

    private Bounds() {}

    /** The inputs, by column id, that cannot be NULL where the filter is true, and the values of each there. */
    public static Map<Integer, Bound> of(Expr filter) {
        Map<Integer, Bound> bounds = new HashMap<>(new Bounds().given(filter, true));
        bounds.values().removeIf(bound -> bound.range().isEmpty());
        return bounds;
    }

    private Map<Integer, Bound> given(Expr condition, boolean truth) {
        Claim claim = new Claim(condition, truth);
        Map<Integer, Bound> bounds = known.get(claim);
        if (bounds == null) {
            bounds = derive(condition, truth);
            known.put(claim, bounds);
        }
        return bounds;
    }

    private Map<Integer, Bound> derive(Expr condition, boolean truth) {
        Map<Integer, Bound> bounds = new HashMap<>();
        if (condition.sealed()
                && condition.operands().stream()
                        .anyMatch(operand -> !operand.range().isBoolean() || operand.op() == Op.SEALED)) {
            // Even whether a side is a plain column may depend on a hidden constant's scale.
            return bounds;
        }
        switch (condition.op()) {
            case NOT -> bounds.putAll(given(condition.operand(0), !truth));
            case AND, OR -> {
                Expr a = condition.operand(0);
                Expr b = condition.operand(1);
                Map<Integer, Bound> right = given(b, truth);
                bounds.putAll(given(a, truth));
                if ((condition.op() == Op.AND) == truth) {
                    right.forEach((input, bound) -> bounds.merge(input, bound, Bound::both));
                } else if (!canBe(a, truth)) {
                    return right;
                } else if (canBe(b, truth)) {
                    bounds.keySet().retainAll(right.keySet());
                    right.forEach((input, bound) -> bounds.computeIfPresent(input, (_, left) -> left.either(bound)));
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
                if (truth && a.op() == Op.INPUT && b.payload() instanceof String literal) {
                    bounds.put(a.input(), new Bound(a.range(), Set.of(literal), true));
                }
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

    private static boolean canBe(Expr condition, boolean truth) {
        return !condition.isNull() && condition.range().contains(Values.of(truth));
    }

    private static void bound(Map<Integer, Bound> bounds, Expr value, Range range) {
        if (value.op() == Op.INPUT) {
            Range left = value.text() ? value.range() : value.range().intersect(range);
            bounds.merge(value.input(), new Bound(left, Set.of(), value.text()), Bound::both);
        }
    }
}
