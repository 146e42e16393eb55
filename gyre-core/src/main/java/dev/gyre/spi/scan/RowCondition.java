package dev.gyre.spi.scan;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Something that is true or false of each row. Comparisons take a NULL for 0, so three-valued logic is a pair of these,
 * made with {@link #present}. All the tests of one column that meet in an AND or an OR become one test.
 */
public abstract sealed class RowCondition {
    public static final RowCondition TRUE = new All(List.of());
    public static final RowCondition FALSE = new Not(TRUE);

    private RowCondition() {}

    static final class Bit extends RowCondition {
        final ColumnBit bit;

        Bit(ColumnBit bit) {
            this.bit = bit;
        }
    }

    /** The column has one of these values, or is NULL if that passes. */
    static final class Within extends RowCondition {
        final ScanColumn column;
        final IntegerSet values;
        final boolean nullPasses;

        private Within(ScanColumn column, IntegerSet values, boolean nullPasses) {
            this.column = column;
            this.values = values;
            this.nullPasses = nullPasses;
        }
    }

    /** A sum of several columns is zero, or else it is negative. */
    static final class Sign extends RowCondition {
        final ColumnSum sum;
        final boolean zero;

        private Sign(ColumnSum sum, boolean zero) {
            this.sum = sum;
            this.zero = zero;
        }
    }

    /** The hidden bit that a column's value picks from a list is set. */
    static final class Member extends RowCondition {
        final ScanColumn column;
        final int firstBit;

        private Member(ScanColumn column, int firstBit) {
            this.column = column;
            this.firstBit = firstBit;
        }
    }

    static final class All extends RowCondition {
        final List<RowCondition> parts;

        private All(List<RowCondition> parts) {
            this.parts = parts;
        }
    }

    static final class Not extends RowCondition {
        final RowCondition opposite;

        private Not(RowCondition opposite) {
            this.opposite = opposite;
        }
    }

    public static RowCondition of(boolean truth) {
        return truth ? TRUE : FALSE;
    }

    /** The column is not NULL. */
    public static RowCondition present(ScanColumn column) {
        return within(column, new IntegerSet(true, List.of()), false);
    }

    /** Hidden bit number {@code firstBit + v} is set, where v is the value of an encrypted column that starts at 0. */
    public static RowCondition member(ScanColumn column, int firstBit) {
        return new Member(column, firstBit);
    }

    public static RowCondition isNegative(ColumnSum sum) {
        if (sum.min().signum() >= 0 || sum.max().signum() < 0)
            return of(sum.max().signum() < 0);
        if (sum.multiples().size() > 1 || hides(sum)) return new Sign(sum, false);
        var term = sum.multiples().entrySet().iterator().next();
        // For a positive m, m x + c < 0 when x < ceil(-c / m). For a negative one, when x > floor(-c / m).
        boolean rising = term.getValue().signum() > 0;
        BigInteger root = new BigDecimal(sum.constant().negate())
                .divide(new BigDecimal(term.getValue()), 0, rising ? RoundingMode.CEILING : RoundingMode.FLOOR)
                .toBigInteger();
        IntegerSet values = rising
                ? IntegerSet.below(root)
                : IntegerSet.below(root.add(BigInteger.ONE)).complement();
        return within(term.getKey(), values, values.contains(BigInteger.ZERO));
    }

    public static RowCondition isZero(ColumnSum sum) {
        if (sum.min().signum() > 0 || sum.max().signum() < 0) return FALSE;
        if (sum.multiples().size() != 1 || hides(sum)) return sum.isConstant() ? TRUE : new Sign(sum, true);
        var term = sum.multiples().entrySet().iterator().next();
        BigInteger[] root = sum.constant().negate().divideAndRemainder(term.getValue());
        return root[1].signum() != 0 ? FALSE : within(term.getKey(), IntegerSet.only(root[0]), root[0].signum() == 0);
    }

    /** Whether a sum has a hidden constant. */
    static boolean hides(ColumnSum sum) {
        return sum.multiples().keySet().stream().anyMatch(ScanColumn::hidden);
    }

    public static RowCondition all(List<RowCondition> conditions) {
        Map<ScanColumn, List<Within>> byColumn = new LinkedHashMap<>();
        Set<RowCondition> others = new LinkedHashSet<>();
        for (RowCondition condition : conditions) {
            for (RowCondition part : condition instanceof All all ? all.parts : List.of(condition)) {
                if (part instanceof Within within) {
                    byColumn.computeIfAbsent(within.column, _ -> new ArrayList<>())
                            .add(within);
                } else {
                    others.add(part);
                }
            }
        }
        List<RowCondition> parts = new ArrayList<>(others);
        byColumn.forEach((column, tests) ->
                parts.add(within(column, intersection(tests), tests.stream().allMatch(test -> test.nullPasses))));
        parts.removeIf(TRUE::equals);
        // The first part is applied to a sum of several accumulators, which stay alive meanwhile. So it should be
        // short.
        parts.sort(Comparator.comparingInt(part ->
                part instanceof Within test ? test.values.edges().size() * test.column.bits() : Integer.MAX_VALUE));
        if (parts.contains(FALSE)) return FALSE;
        return parts.isEmpty() ? TRUE : parts.size() == 1 ? parts.getFirst() : new All(parts);
    }

    public static RowCondition any(List<RowCondition> conditions) {
        return all(conditions.stream().map(RowCondition::not).toList()).not();
    }

    public RowCondition and(RowCondition other) {
        return all(List.of(this, other));
    }

    public RowCondition or(RowCondition other) {
        return any(List.of(this, other));
    }

    public RowCondition not() {
        return switch (this) {
            case Not not -> not.opposite;
            case Within within -> within(within.column, within.values.complement(), !within.nullPasses);
            default -> equals(TRUE) ? FALSE : new Not(this);
        };
    }

    private static RowCondition within(ScanColumn column, IntegerSet values, boolean nullPasses) {
        boolean first = values.contains(column.min());
        return values.isUniform(column.min(), column.max()) && (!column.nullable() || nullPasses == first)
                ? of(first)
                : new Within(column, values, nullPasses);
    }

    private static IntegerSet intersection(List<Within> tests) {
        int half = tests.size() / 2;
        return half == 0
                ? tests.getFirst().values
                : intersection(tests.subList(0, half)).intersect(intersection(tests.subList(half, tests.size())));
    }
}
