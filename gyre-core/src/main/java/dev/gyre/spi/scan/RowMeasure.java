package dev.gyre.spi.scan;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** An integer for each row: sums, products and choices of columns. A NULL counts as 0. */
public abstract sealed class RowMeasure {
    public static final RowMeasure ZERO = of(BigInteger.ZERO);
    public static final RowMeasure ONE = of(BigInteger.ONE);

    final BigInteger min;
    final BigInteger max;

    private RowMeasure(BigInteger min, BigInteger max) {
        this.min = min;
        this.max = max;
    }

    static final class Columns extends RowMeasure {
        final ColumnSum sum;

        private Columns(ColumnSum sum) {
            super(sum.min(), sum.max());
            this.sum = sum;
        }
    }

    static final class Plus extends RowMeasure {
        final RowMeasure left;
        final RowMeasure right;

        private Plus(RowMeasure left, RowMeasure right) {
            super(left.min.add(right.min), left.max.add(right.max));
            this.left = left;
            this.right = right;
        }
    }

    /** The widest factor comes first: it multiplies the clear 1, which has no noise for it to amplify. */
    static final class Times extends RowMeasure {
        final List<RowMeasure> factors;

        private Times(List<RowMeasure> factors, List<BigInteger> sortedCorners) {
            super(sortedCorners.getFirst(), sortedCorners.getLast());
            this.factors = factors;
        }
    }

    static final class Choice extends RowMeasure {
        final RowCondition condition;
        final RowMeasure then;
        final RowMeasure otherwise;

        private Choice(RowCondition condition, RowMeasure then, RowMeasure otherwise) {
            super(then.min.min(otherwise.min), then.max.max(otherwise.max));
            this.condition = condition;
            this.then = then;
            this.otherwise = otherwise;
        }
    }

    public static RowMeasure of(ColumnSum sum) {
        return new Columns(sum);
    }

    public static RowMeasure of(BigInteger constant) {
        return of(ColumnSum.of(constant));
    }

    public static RowMeasure choose(RowCondition condition, RowMeasure then, RowMeasure otherwise) {
        if (condition.equals(RowCondition.TRUE)) return then;
        return condition.equals(RowCondition.FALSE) ? otherwise : new Choice(condition, then, otherwise);
    }

    /** 1 where a condition holds, and 0 elsewhere. */
    public static RowMeasure count(RowCondition condition) {
        return choose(condition, ONE, ZERO);
    }

    /** No row's value is less. */
    public BigInteger min() {
        return min;
    }

    public RowMeasure plus(RowMeasure other) {
        return this instanceof Columns a && other instanceof Columns b ? of(a.sum.plus(b.sum)) : new Plus(this, other);
    }

    public RowMeasure minus(RowMeasure other) {
        return plus(other.times(of(BigInteger.ONE.negate())));
    }

    public RowMeasure times(RowMeasure other) {
        if (this instanceof Columns a && other instanceof Columns b && (a.sum.isConstant() || b.sum.isConstant())) {
            return of(a.sum.isConstant() ? b.sum.times(a.min) : a.sum.times(b.min));
        }
        List<RowMeasure> factors = new ArrayList<>();
        for (RowMeasure side : List.of(this, other)) {
            factors.addAll(side instanceof Times product ? product.factors : List.of(side));
        }
        factors.sort(Comparator.comparingInt(
                factor -> -factor.max.subtract(factor.min).bitLength()));
        List<BigInteger> corners = Stream.of(min, max)
                .flatMap(a -> Stream.of(other.min, other.max).map(a::multiply))
                .sorted()
                .toList();
        return new Times(factors, corners);
    }
}
