package dev.gyre.tfhe;

import java.util.function.IntToLongFunction;

/**
 * A polynomial of secret bits, ready for exact products modulo X^N + 1 and 2^64. It is immutable,
 * and a product takes the same steps whatever the bits are.
 *
 * <p>The other factor is cut into two signed 32-bit limbs, and each goes through a double-precision
 * FFT. The error of such a convolution is at most about 13 log2(N) 2^-53 times the product of the
 * factors' Euclidean norms, which is at most 2^31 N. For N up to 4096 that is below 0.16, so
 * rounding gives the integer product.
 */
public final class BinaryPolynomial {
    // The transform splits X^(N/2) - i down a binary tree: node t splits X^m - w into
    // X^(m/2) - r and X^(m/2) + r, its children 2t and 2t + 1, where r^2 = w is (COS[t], SIN[t]).
    private static final double[] COS = new double[GlweShape.MAX_POLYNOMIAL_SIZE / 2];
    private static final double[] SIN = new double[COS.length];

    static {
        double[] halfTurns = new double[COS.length];
        for (int t = 1; t < COS.length; t++) {
            halfTurns[t] = t == 1 ? 0.25 : (halfTurns[t / 2] + t % 2) / 2;
            COS[t] = Math.cos(Math.PI * halfTurns[t]);
            SIN[t] = Math.sin(Math.PI * halfTurns[t]);
        }
    }

    private final int half;
    private final double[] re;
    private final double[] im;

    /** The polynomial whose coefficient i is {@code bit(i)}, 0 or 1. */
    public BinaryPolynomial(int size, IntToLongFunction bit) {
        if (size < 2 || size > GlweShape.MAX_POLYNOMIAL_SIZE || Integer.bitCount(size) != 1) {
            throw new IllegalArgumentException("unsupported polynomial size " + size);
        }
        half = size / 2;
        re = new double[half];
        im = new double[half];
        for (int j = 0; j < half; j++) {
            re[j] = (double) bit.applyAsLong(j) / half;
            im[j] = (double) bit.applyAsLong(half + j) / half;
        }
        forward(re, im);
    }

    /** Adds this times the polynomial at {@code factor[from]} to the one at {@code sum[to]}. */
    public void multiplyAdd(long[] factor, int from, long[] sum, int to) {
        double[] x = new double[half];
        double[] y = new double[half];
        for (int shift = 0; shift < 64; shift += 32) {
            for (int j = 0; j < half; j++) {
                x[j] = limb(factor[from + j], shift);
                y[j] = limb(factor[from + half + j], shift);
            }
            forward(x, y);
            multiplySpectrum(x, y);
            backward(x, y);
            for (int j = 0; j < half; j++) {
                sum[to + j] += (long) Math.rint(x[j]) << shift;
                sum[to + half + j] += (long) Math.rint(y[j]) << shift;
            }
        }
    }

    /** Writes the product with a polynomial of signed limbs, which does not wrap: for words wider than 64 bits. */
    public void multiply(int[] limbs, long[] product) {
        double[] x = new double[half];
        double[] y = new double[half];
        for (int j = 0; j < half; j++) {
            x[j] = limbs[j];
            y[j] = limbs[half + j];
        }
        forward(x, y);
        multiplySpectrum(x, y);
        backward(x, y);
        for (int j = 0; j < half; j++) {
            product[j] = (long) Math.rint(x[j]);
            product[half + j] = (long) Math.rint(y[j]);
        }
    }

    private static int limb(long word, int shift) {
        return (int) (shift == 0 ? word : (word - (int) word) >> 32);
    }

    private void multiplySpectrum(double[] x, double[] y) {
        for (int j = 0; j < half; j++) {
            double real = x[j] * re[j] - y[j] * im[j];
            y[j] = x[j] * im[j] + y[j] * re[j];
            x[j] = real;
        }
    }

    private static void forward(double[] x, double[] y) {
        for (int nodes = 1, span = x.length / 2; span > 0; nodes *= 2, span /= 2) {
            for (int pair = 0; pair < x.length / 2; pair++) {
                int j = pair + (pair & -span);
                int node = nodes + (pair >> Integer.numberOfTrailingZeros(span));
                double u = x[j + span] * COS[node] - y[j + span] * SIN[node];
                double v = x[j + span] * SIN[node] + y[j + span] * COS[node];
                x[j + span] = x[j] - u;
                y[j + span] = y[j] - v;
                x[j] += u;
                y[j] += v;
            }
        }
    }

    /** N/2 times the inverse of {@link #forward}. */
    private static void backward(double[] x, double[] y) {
        for (int nodes = x.length / 2, span = 1; nodes > 0; nodes /= 2, span *= 2) {
            for (int pair = 0; pair < x.length / 2; pair++) {
                int j = pair + (pair & -span);
                int node = nodes + (pair >> Integer.numberOfTrailingZeros(span));
                double u = x[j] - x[j + span];
                double v = y[j] - y[j + span];
                x[j] += x[j + span];
                y[j] += y[j + span];
                x[j + span] = u * COS[node] + v * SIN[node];
                y[j + span] = v * COS[node] - u * SIN[node];
            }
        }
    }
}
