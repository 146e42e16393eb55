package dev.gyre.tfhe.cpu;

/**
 * The two loops that read keys, with one thread's scratch memory. Each takes the first {@code count} ciphertexts of a
 * batch, and reads its key from memory once for all of them.
 */
sealed interface Core permits ScalarCore, VectorCore {
    /** Larger batches no longer fit the L2 cache, and gain nothing. */
    int BATCH = 16;

    int MAX_DIMENSION = 1024;

    /** The length of a ciphertext's array of 32-bit words. */
    int WORDS = SwitchTable.rowWords(MAX_DIMENSION);

    /** Sets each ciphertext's words to minus the sum of the key's rows, each times its digit. */
    void keyswitch(SwitchTable key, byte[][] digits, int[][] words, int count);

    /**
     * Multiplies each accumulator by X to the power of the inner product of its mask and the secret.
     *
     * @param accumulators the mask polynomial and then the body polynomial, in the unit of the key's {@link Digits}
     */
    void rotate(FourierKey key, int[][] words, double[][] accumulators, int count);

    /** The modulus switch: rounds from 2^32 to 2N. */
    static int power(int word) {
        return (word + (1 << 19)) >>> 20;
    }

    /** For each u, the power for the sum of the group's words that u selects, first word most significant. */
    static void groupPowers(int[] words, int step, int[] powers) {
        int last = (step + 1) * Layout.GROUP_BITS - 1;
        powers[0] = 0;
        for (int u = 1; u < Layout.GROUP_GGSWS; u++) {
            powers[u] = powers[u & (u - 1)] + words[last - Integer.numberOfTrailingZeros(u)];
        }
        for (int u = 1; u < Layout.GROUP_GGSWS; u++) powers[u] = power(powers[u]);
    }
}
