package dev.gyre.spi.scan;

import java.math.BigInteger;

/**
 * A column of integers, which is 0 where it is NULL. In the rows that count, it lies from {@code min} to {@code max}, so
 * only the bits that vary in that range are read. Other rows may hold anything.
 *
 * @param id the caller's number for it; one column may be described with several ranges
 * @param clear whether the server knows it
 */
public record ScanColumn(int id, BigInteger min, BigInteger max, boolean nullable, boolean clear) {
    public ScanColumn {
        if (nullable) {
            min = min.min(BigInteger.ZERO);
            max = max.max(BigInteger.ZERO);
        }
    }

    /**
     * A constant of the query, as a column that is the same in every row. It may be compared with other columns, and
     * nothing else.
     *
     * @param firstBit the number of the lowest of its hidden bits, which hold it in two's complement. One more follows
     *     them: its {@link #withParity parity}
     */
    public static ScanColumn hidden(int firstBit, BigInteger min, BigInteger max) {
        return new ScanColumn(~firstBit, min, max, false, false);
    }

    /** The same bits, with a range that holds whatever they may be. */
    public ScanColumn withAnyBits() {
        BigInteger least = signed() ? weight(bits() - 1) : base();
        return new ScanColumn(
                id, least, least.add(BigInteger.ONE.shiftLeft(bits())).subtract(BigInteger.ONE), nullable, clear);
    }

    /** A constant's hidden bits: so many of its own, and then whether an odd number of those above the lowest is set. */
    public static BigInteger withParity(BigInteger value, int bits) {
        BigInteger own = value.mod(BigInteger.ONE.shiftLeft(bits));
        return own.shiftRight(1).bitCount() % 2 == 0 ? own : own.setBit(bits);
    }

    boolean hidden() {
        return id < 0;
    }

    /** Whether the top one of its {@link #bits} has a negative weight. */
    boolean signed() {
        return min.signum() < 0 && max.signum() >= 0;
    }

    /** How many of its low bits vary. */
    int bits() {
        return signed()
                ? Math.max(min.bitLength(), max.bitLength()) + 1
                : min.xor(max).bitLength();
    }

    /** What the bits above those are worth. */
    BigInteger base() {
        return signed() ? BigInteger.ZERO : min.shiftRight(bits()).shiftLeft(bits());
    }

    BigInteger weight(int bit) {
        BigInteger power = BigInteger.ONE.shiftLeft(bit);
        return signed() && bit == bits() - 1 ? power.negate() : power;
    }

    ColumnBit bit(int bit) {
        return new ColumnBit(id, bit, clear);
    }
}
