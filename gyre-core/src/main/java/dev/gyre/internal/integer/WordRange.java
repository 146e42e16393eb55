package dev.gyre.internal.integer;

import dev.gyre.IntType;
import java.math.BigInteger;
import java.util.List;

/** The integers from {@code lo} to {@code hi}, both included. */
record WordRange(BigInteger lo, BigInteger hi) {
    static WordRange of(BigInteger value) {
        return new WordRange(value, value);
    }

    static WordRange of(long lo, long hi) {
        return new WordRange(BigInteger.valueOf(lo), BigInteger.valueOf(hi));
    }

    static WordRange ofBits(int bits, boolean signed) {
        BigInteger limit = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits);
        return new WordRange(signed ? limit.negate() : BigInteger.ZERO, limit.subtract(BigInteger.ONE));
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

    boolean meets(WordRange other) {
        return lo.compareTo(other.hi) <= 0 && other.lo.compareTo(hi) <= 0;
    }

    WordRange intersect(WordRange other) {
        return new WordRange(lo.max(other.lo), hi.min(other.hi));
    }

    WordRange hull(WordRange other) {
        return new WordRange(lo.min(other.lo), hi.max(other.hi));
    }

    WordRange plus(WordRange other) {
        return new WordRange(lo.add(other.lo), hi.add(other.hi));
    }

    WordRange negate() {
        return new WordRange(hi.negate(), lo.negate());
    }

    WordRange times(WordRange other) {
        return List.of(lo.multiply(other.lo), lo.multiply(other.hi), hi.multiply(other.lo), hi.multiply(other.hi))
                .stream()
                .map(WordRange::of)
                .reduce(WordRange::hull)
                .orElseThrow();
    }

    /** A negative amount shifts right. */
    WordRange shiftLeft(int amount) {
        return new WordRange(lo.shiftLeft(amount), hi.shiftLeft(amount));
    }
}
