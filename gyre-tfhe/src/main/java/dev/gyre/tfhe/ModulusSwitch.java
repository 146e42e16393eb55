package dev.gyre.tfhe;

/** How a keyswitched ciphertext is rounded to the 2N positions of a blind rotation. */
public enum ModulusSwitch {
    /** Every word is rounded by itself. Multi-bit keys round sums of words this way. */
    PLAIN,

    /**
     * The body first absorbs half of the mask's rounding errors. Each error then counts with weight
     * s - 1/2 instead of s, which halves the variance. The default parameters depend on it.
     */
    CENTRED;

    /** The nearest of 2N positions to a word, in [0, 2N). */
    public static int round(long word, int polynomialSize) {
        int shift = stepLog(polynomialSize);
        return (int) ((word + (1L << (shift - 1))) >>> shift);
    }

    /** log2 of the distance between two of the 2N positions. */
    public static int stepLog(int polynomialSize) {
        return 63 - Integer.numberOfTrailingZeros(polynomialSize);
    }

    /** What to add to the body of {@code lwe} (mask, then body) so that only plain rounding remains. */
    public long correction(long[] lwe, int polynomialSize) {
        if (this == PLAIN) {
            return 0;
        }
        int shift = stepLog(polynomialSize);
        long halves = 0;
        long remainders = 0;
        for (int i = 0; i < lwe.length - 1; i++) {
            long error = ((long) round(lwe[i], polynomialSize) << shift) - lwe[i];
            halves += error / 2;
            remainders += error % 2;
        }
        // A table's box spans positions [-64, 63] around its value: its centre is half a step down.
        return halves + remainders / 2 - (1L << (shift - 1));
    }
}
