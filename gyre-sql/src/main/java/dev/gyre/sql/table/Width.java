package dev.gyre.sql.table;

import dev.gyre.IntType;
import java.math.BigInteger;

/** The integer that holds a value: unsigned, or signed in two's complement. */
public record Width(int bits, boolean signed) {
    /** The widest integer that can be computed on. */
    public static final int MAX_BITS = 256;

    public Width {
        if (bits < 1 || bits > MAX_BITS) {
            throw new IllegalArgumentException("a width is 1 to " + MAX_BITS + " bits, not " + bits);
        }
    }

    /** The narrowest width, in whole 2-bit blocks, that holds both values. */
    public static Width covering(BigInteger min, BigInteger max) {
        boolean signed = min.signum() < 0;
        int bits = Math.max(min.bitLength(), max.bitLength()) + (signed ? 1 : 0);
        return new Width(Math.max(2, bits + (bits & 1)), signed);
    }

    public BigInteger min() {
        return signed ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
    }

    public BigInteger max() {
        return BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits).subtract(BigInteger.ONE);
    }

    public boolean holds(BigInteger value) {
        return signed ? value.bitLength() < bits : value.signum() >= 0 && value.bitLength() <= bits;
    }

    public IntType intType() {
        return signed ? IntType.signed(bits) : IntType.unsigned(bits);
    }

    /** The 2-bit blocks that one value takes. */
    public int blocks() {
        return (bits + 1) / 2;
    }

    @Override
    public String toString() {
        return (signed ? "int" : "uint") + bits;
    }
}
