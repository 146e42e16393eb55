package dev.gyre.sql.query.expr;

import java.math.BigInteger;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** The integers from {@code min} to {@code max}, both included. */
public record Range(BigInteger min, BigInteger max) {
    public static final Range BOOLEAN = of(0, 1);

    public static Range of(long min, long max) {
        return new Range(BigInteger.valueOf(min), BigInteger.valueOf(max));
    }

    public static Range only(BigInteger value) {
        return new Range(value, value);
    }

    public boolean isEmpty() {
        return min.compareTo(max) > 0;
    }

    public boolean isPoint() {
        return min.equals(max);
    }

    public boolean isSigned() {
        return min.signum() < 0;
    }

    public boolean isBoolean() {
        return equals(BOOLEAN.intersect(this));
    }

    public boolean contains(BigInteger value) {
        return min.compareTo(value) <= 0 && value.compareTo(max) <= 0;
    }

    public BigInteger size() {
        return max.subtract(min).add(BigInteger.ONE);
    }

    /** In order. */
    public Stream<BigInteger> members() {
        return Stream.iterate(min, this::contains, BigInteger.ONE::add);
    }

    /** The fewest bits that hold every member; in two's complement if one is negative. */
    public int bits() {
        return Math.max(1, Math.max(min.bitLength(), max.bitLength()) + (isSigned() ? 1 : 0));
    }

    public Range hull(Range other) {
        return new Range(min.min(other.min), max.max(other.max));
    }

    public Range intersect(Range other) {
        return new Range(/* min= */ min.max(other.min), /* max= */ max.min(other.max));
    }

    public Range withZero() {
        return hull(only(BigInteger.ZERO));
    }

    /** The absolute values. */
    public Range abs() {
        BigInteger least =
                contains(BigInteger.ZERO) ? BigInteger.ZERO : min.abs().min(max.abs());
        return new Range(least, min.abs().max(max.abs()));
    }

    /** What a sum of at most so many members can come to. */
    public Range sumOf(long terms) {
        return withZero().corners(of(0, terms), BigInteger::multiply);
    }

    /** The image of two ranges under a function that is monotonic in each argument. */
    Range corners(Range other, BinaryOperator<BigInteger> f) {
        return Stream.of(min, max)
                .flatMap(a -> Stream.of(other.min, other.max).map(b -> only(f.apply(a, b))))
                .reduce(Range::hull)
                .orElseThrow();
    }

    /** The negative members and the positive ones, where there are any. */
    List<Range> nonzeroParts() {
        return Stream.of(new Range(min, max.min(BigInteger.ONE.negate())), new Range(min.max(BigInteger.ONE), max))
                .filter(part -> !part.isEmpty())
                .toList();
    }
}
