package dev.gyre.tfhe.ring;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.function.IntToLongFunction;

/**
 * A polynomial of secret coefficients -1, 0 or 1, ready for exact products modulo X^size + 1 and 2^64. It is immutable,
 * and a product takes the same steps whatever the coefficients are.
 *
 * <p>The other factor is cut into two signed 32-bit limbs, and each goes through the {@link Fft}. The error of such a
 * convolution is at most about 13 log2(size) 2^-53 times the product of the factors' Euclidean norms, which is at most
 * 2^31 size. For sizes up to N that is below 0.08, so rounding gives the integer product.
 */
public final class SecretPolynomial {
    /** Adding this rounds to an integer, and leaves it in the low bits of the mantissa. */
    private static final double ROUNDER = 0x1.8p52;

    private static final long ROUNDER_BITS = Double.doubleToRawLongBits(ROUNDER);

    private final int half;
    private final double[] spectrum = new double[N];

    /** The size is a power of two from 2 to N. */
    public SecretPolynomial(int size, IntToLongFunction coefficient) {
        if (size < 2 || size > N || Integer.bitCount(size) != 1) {
            throw new IllegalArgumentException("unsupported polynomial size " + size);
        }
        half = size / 2;
        for (int j = 0; j < size; j++) spectrum[j] = (double) coefficient.applyAsLong(j / 2 + j % 2 * half) / half;
        Fft.forward(spectrum, size);
    }

    /** Adds this times the polynomial at {@code factor[from]} to the one at {@code sum[to]}. */
    public void multiplyAdd(long[] factor, int from, long[] sum, int to) {
        double[] x = new double[N];
        for (int shift = 0; shift < Long.SIZE; shift += Integer.SIZE) {
            readLimbs(factor, from, shift, x);
            convolve(x);
            addRounded(x, shift, sum, to);
        }
    }

    /** The product with a polynomial of signed limbs, which does not wrap: for words of other widths than 64 bits. */
    public void multiply(int[] limbs, long[] product) {
        double[] x = new double[N];
        for (int j = 0; j < half; j++) {
            x[2 * j] = limbs[j];
            x[2 * j + 1] = limbs[half + j];
        }
        convolve(x);
        for (int j = 0; j < half; j++) {
            product[j] = nearest(x[2 * j]);
            product[half + j] = nearest(x[2 * j + 1]);
        }
    }

    /** The high limb makes up for the low one's sign. */
    private void readLimbs(long[] words, int from, int shift, double[] x) {
        long carry = (1L << shift) >>> 1;
        for (int j = 0; j < half; j++) {
            x[2 * j] = (int) ((words[from + j] + carry) >> shift);
            x[2 * j + 1] = (int) ((words[from + half + j] + carry) >> shift);
        }
    }

    private void addRounded(double[] x, int shift, long[] words, int to) {
        for (int j = 0; j < half; j++) {
            words[to + j] += nearest(x[2 * j]) << shift;
            words[to + half + j] += nearest(x[2 * j + 1]) << shift;
        }
    }

    /** For values below 2^51. Unlike {@link Math#rint} it has no branch, and is fast before C2 has compiled it. */
    private static long nearest(double value) {
        return Double.doubleToRawLongBits(value + ROUNDER) - ROUNDER_BITS;
    }

    private void convolve(double[] x) {
        Fft.forward(x, 2 * half);
        for (int re = 0; re < 2 * half; re += 2) {
            double real = x[re] * spectrum[re] - x[re + 1] * spectrum[re + 1];
            x[re + 1] = x[re] * spectrum[re + 1] + x[re + 1] * spectrum[re];
            x[re] = real;
        }
        Fft.backward(x, 2 * half);
    }
}
