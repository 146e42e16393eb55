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

    /** The automorphism p(X) to p(X^t), for an odd t. */
    public static long[] substitute(long[] p, int t) {
        long[] image = new long[N];
        for (int j = 0; j < N; j++) {
            int power = j * t & (2 * N - 1);
            image[power & (N - 1)] = power < N ? p[j] : -p[j];
        }
        return image;
    }

    /** The exponent of the automorphism that undoes that of t. Odd numbers modulo 2 N have orders that divide N/2. */
    public static int inverse(int t) {
        int inverse = 1;
        for (int i = 1; i < N / 2; i++) inverse = inverse * t & (2 * N - 1);
        return inverse;
    }
}
