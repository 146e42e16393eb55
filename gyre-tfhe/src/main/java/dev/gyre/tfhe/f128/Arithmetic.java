package dev.gyre.tfhe.f128;

/**
 * The three loops that all transforms and products are made of, over arrays of complex double-doubles.
 *
 * <p>Numbers lie in groups of eight, so that vectors of 2, 4 or 8 lanes fit: the high parts of eight real parts, their
 * low parts, then the same for the imaginary parts. Results are not renormalised. The low part collects the rounding
 * errors of the high part, and over a transform stays within a few units in the last place of a typical value.
 */
interface Arithmetic {
    /** The numbers in a group. */
    int WIDTH = 8;

    /** From a high part to its low part. */
    int LOW = WIDTH;

    /** From a real part to its imaginary part. */
    int IMAGINARY = 2 * WIDTH;

    /** The doubles in a group. */
    int GROUP = 4 * WIDTH;

    /**
     * Cuts x into as many equal blocks as {@code factors} has groups, and multiplies each group in the last {@code tail}
     * doubles of block b, number by number, by group b of the factors.
     */
    void multiply(double[] x, double[] factors, int tail);

    /** Cuts x into pairs (a, b) of {@code half} doubles each, and replaces them by (a + b, a - b). */
    void sumsAndDifferences(double[] x, int half);

    void add(double[] sum, double[] term);
}
