package dev.gyre.tfhe.cpu;

/**
 * The transform of one polynomial in one {@link Layout}, at addresses. It comes in two parts, so that callers can use a
 * quarter of a spectrum while it is in the L1 cache: forward is {@link #digits} and then {@link #forward} on each
 * quarter, and backward is {@link #backward} on each quarter and then {@link #accumulate}.
 *
 * <p>A forward transform leaves each point multiplied by its {@link Layout#phase}, and a backward one expects that. So
 * the other factor of a product must be a plain spectrum. The two transforms gain a factor of {@link #TURN}, which is
 * therefore what one turn of the torus measures in a polynomial.
 */
interface HostTransform {
    double TURN = Layout.POINTS;

    /** A polynomial's coefficient as a word of 32 bits, rounded. */
    static int word(double value) {
        return (int) Double.doubleToRawLongBits(value * (0x1p32 / TURN) + Digits.ROUNDER);
    }

    /** The arithmetic that goes with this transform. */
    Pointwise points();

    /**
     * Starts on the balanced digit of a polynomial between two scales: each coefficient, in turns, rounded to a multiple
     * of 2^-fine, less the same rounded to a multiple of 2^-coarse, in units of 2^-fine.
     *
     * @param sign 1, or -1 for the digit of minus the polynomial
     */
    void digits(long spectrum, long polynomial, int coarse, int fine, int sign);

    void forward(long spectrum, int quarter);

    void backward(long spectrum, int quarter);

    /** Stores base plus the spectrum's polynomial, modulo one turn, and renews its wrap-around vector. */
    void accumulate(long data, long base, long spectrum);
}
