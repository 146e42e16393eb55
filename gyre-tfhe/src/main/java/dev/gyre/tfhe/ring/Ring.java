package dev.gyre.tfhe.ring;

/** Polynomials modulo X^N + 1, as arrays of coefficients that wrap round as their words do. */
public final class Ring {
    public static final int LOG_N = 11;

    /** Coefficients in a polynomial. */
    public static final int N = 1 << LOG_N;

    /** Complex values in a spectrum: a real polynomial's values at the other roots are their conjugates. */
    public static final int POINTS = N / 2;

    private Ring() {}

    /** A coefficient's index with its bits in reverse order. */
    public static int reversed(int index) {
        return Integer.reverse(index) >>> (Integer.SIZE - LOG_N);
    }
}
