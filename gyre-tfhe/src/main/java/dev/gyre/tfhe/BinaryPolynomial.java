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
    /** Adding this rounds to an integer, and leaves it in the low bits of the mantissa. */
    private static final double ROUNDER = 0x1.8p52;

    private static final long ROUNDER_BITS = Double.doubleToRawLongBits(ROUNDER);

    private final int half;
    private final double[] re;
    private final double[] im;

    /** The polynomial whose coefficient i is {@code bit(i)}: 0 or 1, though −1 is as exact. */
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
            readLimbs(factor, from, shift, x);
            readLimbs(factor, from + half, shift, y);
            convolve(x, y);
            addRounded(x, shift, sum, to);
            addRounded(y, shift, sum, to + half);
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
        convolve(x, y);
        for (int j = 0; j < half; j++) {
            product[j] = nearest(x[j]);
            product[half + j] = nearest(y[j]);
        }
    }

    /** The high limb makes up for the low one's sign. */
    private static void readLimbs(long[] words, int from, int shift, double[] limbs) {
        long carry = (1L << shift) >>> 1;
        for (int j = 0; j < limbs.length; j++) {
            limbs[j] = (int) ((words[from + j] + carry) >> shift);
        }
    }

    private static void addRounded(double[] limbs, int shift, long[] words, int to) {
        for (int j = 0; j < limbs.length; j++) {
            words[to + j] += nearest(limbs[j]) << shift;
        }
    }

    /** For values below 2^51. Unlike {@link Math#rint} it has no branch, and is fast before C2 has compiled it. */
    private static long nearest(double value) {
        return Double.doubleToRawLongBits(value + ROUNDER) - ROUNDER_BITS;
    }

    private void convolve(double[] x, double[] y) {
        forward(x, y);
        multiplySpectrum(x, y);
        backward(x, y);
    }

    private void multiplySpectrum(double[] x, double[] y) {
        for (int j = 0; j < half; j++) {
            double real = x[j] * re[j] - y[j] * im[j];
            y[j] = x[j] * im[j] + y[j] * re[j];
            x[j] = real;
        }
    }

    private static void forward(double[] x, double[] y) {
        for (int node = 1, span = x.length / 2; span > 0; span /= 2) {
            for (int start = 0; start < x.length; start += 2 * span, node++) {
                double cos = RootTree.cos(node);
                double sin = RootTree.sin(node);
                int j = start;
                do {
                    double u = x[j + span] * cos - y[j + span] * sin;
                    double v = x[j + span] * sin + y[j + span] * cos;
                    double a = x[j];
                    double b = y[j];
                    x[j] = a + u;
                    y[j] = b + v;
                    x[j + span] = a - u;
                    y[j + span] = b - v;
                } while (++j < start + span);
            }
        }
    }

    /** N/2 times the inverse of {@link #forward}. */
    private static void backward(double[] x, double[] y) {
        for (int span = 1; span < x.length; span *= 2) {
            for (int start = 0, node = x.length / (2 * span); start < x.length; start += 2 * span, node++) {
                double cos = RootTree.cos(node);
                double sin = RootTree.sin(node);
                int j = start;
                do {
                    double u = x[j] - x[j + span];
                    double v = y[j] - y[j + span];
                    double a = x[j] + x[j + span];
                    double b = y[j] + y[j + span];
                    x[j] = a;
                    y[j] = b;
                    x[j + span] = u * cos + v * sin;
                    y[j + span] = v * cos - u * sin;
                } while (++j < start + span);
            }
        }
    }
}
