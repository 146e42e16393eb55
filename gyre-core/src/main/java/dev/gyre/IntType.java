package dev.gyre;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The type of an encrypted value: an unsigned or two's complement integer of 1 to {@value #MAX_BITS} bits, or {@link
 * #BOOLEAN}. Values are encrypted two bits to a block, so cost grows in steps of two bits.
 */
public final class IntType {
    /** The width of the widest type. */
    public static final int MAX_BITS = 256;

    /** The type of an {@link EncBool}: 0 is false and 1 is true. It is not equal to {@code unsigned(1)}. */
    public static final IntType BOOLEAN = new IntType(Kind.BOOLEAN, 1);

    public static final IntType UINT8 = unsigned(8);
    public static final IntType UINT16 = unsigned(16);
    public static final IntType UINT32 = unsigned(32);
    public static final IntType UINT64 = unsigned(64);
    public static final IntType INT8 = signed(8);
    public static final IntType INT16 = signed(16);
    public static final IntType INT32 = signed(32);
    public static final IntType INT64 = signed(64);

    private enum Kind {
        BOOLEAN,
        UNSIGNED,
        SIGNED
    }

    private final Kind kind;
    private final int bits;
    private final BigInteger min;
    private final BigInteger max;

    private IntType(Kind kind, int bits) {
        if (bits < 1 || bits > MAX_BITS) {
            throw new GyreException("an integer has 1 to " + MAX_BITS + " bits, not " + bits);
        }
        this.kind = kind;
        this.bits = bits;
        min = kind == Kind.SIGNED ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
        max = min.add(BigInteger.ONE.shiftLeft(bits)).subtract(BigInteger.ONE);
    }

    /** The integers from 0 to 2<sup>bits</sup> − 1. */
    public static IntType unsigned(int bits) {
        return new IntType(Kind.UNSIGNED, bits);
    }

    /** The integers from −2<sup>bits−1</sup> to 2<sup>bits−1</sup> − 1. */
    public static IntType signed(int bits) {
        return new IntType(Kind.SIGNED, bits);
    }

    /** The width, sign included: 1 for a boolean. */
    public int bits() {
        return bits;
    }

    /** How many blocks hold one value. */
    public int blocks() {
        return (bits + 1) / 2;
    }

    /** Whether it is two's complement. */
    public boolean isSigned() {
        return kind == Kind.SIGNED;
    }

    /** Whether it is {@link #BOOLEAN}. */
    public boolean isBoolean() {
        return kind == Kind.BOOLEAN;
    }

    /** The least value. */
    public BigInteger min() {
        return min;
    }

    /** The greatest value. */
    public BigInteger max() {
        return max;
    }

    /** Whether the value lies from {@link #min()} to {@link #max()}. */
    public boolean contains(BigInteger value) {
        return value.compareTo(min) >= 0 && value.compareTo(max) <= 0;
    }

    /** The value of this type that has the same low {@link #bits()} bits, as a Java cast gives. */
    public BigInteger wrap(BigInteger value) {
        return contains(value)
                ? value
                : value.subtract(min).mod(BigInteger.ONE.shiftLeft(bits)).add(min);
    }

    /** Gives the value back, or says that it does not fit. */
    BigInteger require(BigInteger value) {
        if (!contains(value)) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE, value + " does not fit " + this + ", which holds " + min + " to " + max);
        }
        return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IntType type && kind == type.kind && bits == type.bits;
    }

    @Override
    public int hashCode() {
        return 4 * bits + (isSigned() ? 2 : 0) + (isBoolean() ? 1 : 0);
    }

    /** Such as {@code u8}, {@code i64} or {@code bool}. */
    @Override
    public String toString() {
        return switch (kind) {
            case BOOLEAN -> "bool";
            case UNSIGNED -> "u" + bits;
            case SIGNED -> "i" + bits;
        };
    }
}
