package dev.gyre.tfhe;

/**
 * A signed gadget decomposition of 64-bit words: the top {@code baseLog * levels} bits, rounded, as
 * digits in [-B/2, B/2] with B = 2^baseLog. Level 0 is the least significant.
 *
 * <p>Ties go either way according to a neighbouring bit, so that digits have mean zero. Digits in
 * [-B/2, B/2) would turn the sum of a key's noise into a bias.
 */
public record Decomposition(int baseLog, int levels) {
    public Decomposition {
        if (baseLog < 1 || levels < 1 || (long) baseLog * levels > 63) {
            throw new IllegalArgumentException(
                    "a decomposition covers 1 to 63 bits, not " + levels + " levels of " + baseLog);
        }
    }

    /** How many top bits of a word the digits represent. */
    public int bits() {
        return baseLog * levels;
    }

    /** What one unit of the digit at {@code level} is worth. */
    public long weight(int level) {
        return 1L << (64 - baseLog * (levels - level));
    }

    /** The closest word that the digits can represent. */
    public long round(long word) {
        return (word + (1L << (63 - bits()))) & (-1L << (64 - bits()));
    }

    /** Writes the word's digits to {@code digits[0, levels)}. */
    public void decompose(long word, long[] digits) {
        int bits = bits();
        long roundedUp = (word >>> (63 - bits)) & 1;
        long rest = round(word) >>> (64 - bits);
        rest -= exceeds(rest + roundedUp, 1L << (bits - 1)) << bits;
        long half = 1L << (baseLog - 1);
        for (int level = 0; level < levels; level++) {
            long digit = rest & (2 * half - 1);
            rest >>= baseLog;
            long carry = exceeds(digit + ((rest >> (baseLog - 1)) & 1), half);
            digits[level] = digit - (carry << baseLog);
            rest += carry;
        }
    }

    /** 1 if {@code value > limit}, else 0, without a branch that would be taken at random. */
    private static long exceeds(long value, long limit) {
        return (limit - value) >>> 63;
    }
}
