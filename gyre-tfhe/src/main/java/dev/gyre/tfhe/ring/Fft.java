package dev.gyre.tfhe.ring;

import static dev.gyre.tfhe.ring.Ring.N;

/**
 * The negacyclic transform in plain Java: five radix-4 passes, in place, on pairs (real, imaginary). Pair j starts as
 * coefficients j and j + N/2, and pair p ends as the value at the root {@code root(p)}.
 *
 * <p>It avoids {@link Math#fma}, which is a thousand times slower on a processor without the instruction.
 */
public final class Fft {
    private static final int PASSES = 5;

    /** Changes no index, but with the array's length known it lets C2 drop the bounds checks, even in short loops. */
    private static final int EVEN = N - 2;

    /** For each pass and block: cos and sin of the first three powers of the block's root. */
    private static final double[][] TWIDDLES = new double[PASSES][];

    private static final int[] ROOTS = new int[N / 2];

    static {
        for (int point = 0; point < ROOTS.length; point++) ROOTS[point] = Zeta.modulus(PASSES, point);
        for (int pass = 0; pass < PASSES; pass++) {
            double[] table = new double[6 << (2 * pass)];
            for (int i = 0; i < table.length / 2; i++) {
                int exponent = Zeta.modulus(pass, i / 3) / 4 * (i % 3 + 1);
                table[2 * i] = Zeta.cos(exponent);
                table[2 * i + 1] = Zeta.sin(exponent);
            }
            TWIDDLES[pass] = table;
        }
    }

    private Fft() {}

    /** The exponent of the root at which pair {@code point} of a spectrum evaluates its polynomial. It is 1 modulo 4. */
    public static int root(int point) {
        return ROOTS[point];
    }

    public static void forward(double[] x) {
        forward(x, N);
    }

    /** The inverse of {@link #forward}, times N/2. */
    public static void backward(double[] x) {
        backward(x, N);
    }

    /** The transform modulo X^size + 1, for a power of two from 2 to N, on the first {@code size} of the N doubles. */
    static void forward(double[] x, int size) {
        int passes = passes(size);
        for (int pass = 0; pass < passes; pass++) forward(x, size, TWIDDLES[pass], (size / 4) >> (2 * pass));
        if (size >> (2 * passes) == 4) {
            double[] w = TWIDDLES[passes];
            for (int a = 0; a < size; a += 4) {
                double c = w[a / 4 * 6 + 2], s = w[a / 4 * 6 + 3];
                double re = x[a + 2] * c - x[a + 3] * s, im = x[a + 2] * s + x[a + 3] * c;
                x[a + 2] = x[a] - re;
                x[a + 3] = x[a + 1] - im;
                x[a] += re;
                x[a + 1] += im;
            }
        }
    }

    /** Its inverse, times size / 2. */
    static void backward(double[] x, int size) {
        int passes = passes(size);
        if (size >> (2 * passes) == 4) {
            double[] w = TWIDDLES[passes];
            for (int a = 0; a < size; a += 4) {
                double c = w[a / 4 * 6 + 2], s = w[a / 4 * 6 + 3];
                double re = x[a] - x[a + 2], im = x[a + 1] - x[a + 3];
                x[a] += x[a + 2];
                x[a + 1] += x[a + 3];
                x[a + 2] = re * c + im * s;
                x[a + 3] = im * c - re * s;
            }
        }
        for (int pass = passes - 1; pass >= 0; pass--) backward(x, size, TWIDDLES[pass], (size / 4) >> (2 * pass));
    }

    /** Radix-4 passes. An odd power of two of pairs needs one more pass, of radix 2. */
    private static int passes(int size) {
        return Integer.numberOfTrailingZeros(size / 2) / 2;
    }

    /** A pass whose butterflies take pairs that lie {@code row} doubles apart. */
    private static void forward(double[] x, int size, double[] w, int row) {
        if (x.length != N) throw new IllegalArgumentException("not a polynomial");
        for (int first = 0, t = 0; first < size; first += 4 * row, t += 6) {
            double c1 = w[t], s1 = w[t + 1], c2 = w[t + 2], s2 = w[t + 3], c3 = w[t + 4], s3 = w[t + 5];
            for (int j = first; j < first + row; j = (j + 2) & (2 * N - 1)) {
                int a = j & EVEN, b = (j + row) & EVEN, c = (j + 2 * row) & EVEN, d = (j + 3 * row) & EVEN;
                double r1 = x[b] * c1 - x[b + 1] * s1, i1 = x[b] * s1 + x[b + 1] * c1;
                double r3 = x[d] * c3 - x[d + 1] * s3, i3 = x[d] * s3 + x[d + 1] * c3;
                double qr = r1 + r3, qi = i1 + i3, nr = r1 - r3, ni = i1 - i3;
                double r2 = x[c] * c2 - x[c + 1] * s2, i2 = x[c] * s2 + x[c + 1] * c2;
                double pr = x[a] + r2, pi = x[a + 1] + i2, mr = x[a] - r2, mi = x[a + 1] - i2;
                x[a] = pr + qr;
                x[a + 1] = pi + qi;
                x[b] = mr - ni;
                x[b + 1] = mi + nr;
                x[c] = pr - qr;
                x[c + 1] = pi - qi;
                x[d] = mr + ni;
                x[d + 1] = mi - nr;
            }
        }
    }

    private static void backward(double[] x, int size, double[] w, int row) {
        if (x.length != N) throw new IllegalArgumentException("not a polynomial");
        for (int first = 0, t = 0; first < size; first += 4 * row, t += 6) {
            double c1 = w[t], s1 = w[t + 1], c2 = w[t + 2], s2 = w[t + 3], c3 = w[t + 4], s3 = w[t + 5];
            for (int j = first; j < first + row; j = (j + 2) & (2 * N - 1)) {
                int a = j & EVEN, b = (j + row) & EVEN, c = (j + 2 * row) & EVEN, d = (j + 3 * row) & EVEN;
                double pr = x[a] + x[c], pi = x[a + 1] + x[c + 1], mr = x[a] - x[c], mi = x[a + 1] - x[c + 1];
                double qr = x[b] + x[d], qi = x[b + 1] + x[d + 1], nr = x[b] - x[d], ni = x[b + 1] - x[d + 1];
                double r1 = mr + ni, i1 = mi - nr, r2 = pr - qr, i2 = pi - qi, r3 = mr - ni, i3 = mi + nr;
                x[a] = pr + qr;
                x[a + 1] = pi + qi;
                x[b] = r1 * c1 + i1 * s1;
                x[b + 1] = i1 * c1 - r1 * s1;
                x[c] = r2 * c2 + i2 * s2;
                x[c + 1] = i2 * c2 - r2 * s2;
                x[d] = r3 * c3 + i3 * s3;
                x[d + 1] = i3 * c3 - r3 * s3;
            }
        }
    }
}
