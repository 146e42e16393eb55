package dev.gyre.internal.integer;

import dev.gyre.IntType;
import java.math.BigInteger;
import java.util.List;

/** The integers from {@code lo} to {@code hi}, both included. */
record Range(BigInteger lo, BigInteger hi) {
    static Range of(BigInteger value) {
        return new Range(value, value);
    }

    static Range of(long lo, long hi) {
        return new Range(BigInteger.valueOf(lo), BigInteger.valueOf(hi));
    }

    static Range ofBits(int bits, boolean signed) {
        BigInteger limit = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits);
        return new Range(signed ? limit.negate() : BigInteger.ZERO, limit.subtract(BigInteger.ONE));
    }

    boolean isConstant() {
        return lo.equals(hi);
    }

    /** Whether a value can be negative. */
    boolean signed() {
        return lo.signum() < 0;
    }

    /** The fewest bits that hold every value, in two's complement if {@link #signed()}. */
    int bits() {
        return signed() ? Math.max(lo.bitLength(), hi.bitLength()) + 1 : Math.max(1, hi.bitLength());
    }

    boolean fits(IntType type) {
        return type.contains(lo) && type.contains(hi);
    }

    boolean meets(Range other) {
        return lo.compareTo(other.hi) <= 0 && other.lo.compareTo(hi) <= 0;
    }

    Range intersect(Range other) {
        return new Range(lo.max(other.lo), hi.min(other.hi));
    }

    Range hull(Range other) {
        return new Range(lo.min(other.lo), hi.max(other.hi));
    }

    Range plus(Range other) {
        return new Range(lo.add(other.lo), hi.add(other.hi));
    }

    Range negate() {
        return new Range(hi.negate(), lo.negate());
    }

    Range times(Range other) {
        return List.of(lo.multiply(other.lo), lo.multiply(other.hi), hi.multiply(other.lo), hi.multiply(other.hi))
                .stream()
                .map(Range::of)
                .reduce(Range::hull)
                .orElseThrow();
    }

    /** A negative amount shifts right. */
    Range shiftLeft(int amount) {
        return new Range(lo.shiftLeft(amount), hi.shiftLeft(amount));
    }
}
