package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.Arrays;

/**
 * For each digit of an accumulator, a bound on the error that may be the same in every row. A coefficient is half of its
 * digit, a quarter of the one before and so on, so the largest of them bounds the coefficients too. It is immutable.
 */
final class DigitBias {
    static final DigitBias ZERO = flat(0);

    private final double[] digits;
    private final double largest;

    private DigitBias(double[] digits) {
        this.digits = digits;
        double most = 0;
        for (double digit : digits) most = Math.max(most, digit);
        largest = most;
    }

    static DigitBias flat(double bias) {
        double[] digits = new double[N];
        Arrays.fill(digits, bias);
        return new DigitBias(digits);
    }

    static DigitBias at(int digit, double bias) {
        double[] digits = new double[N];
        digits[digit] = bias;
        return new DigitBias(digits);
    }

    double largest() {
        return largest;
    }

    /** This plus another times X^shift, times a number of at most that size. */
    DigitBias plus(DigitBias other, int shift, double size) {
        if (other.largest == 0 || size == 0) return this;
        if (largest == 0 && shift == 0 && size == 1) return other;
        double[] sum = digits.clone();
        for (int j = 0; j < N; j++) sum[(j + shift) & (N - 1)] += size * other.digits[j];
        return new DigitBias(sum);
    }

    /** Of either. Most choices are between equal biases, and then nothing is made. */
    DigitBias or(DigitBias other) {
        if (other == this || other.largest == 0) return this;
        if (largest == 0) return other;
        double[] either = new double[N];
        for (int j = 0; j < N; j++) either[j] = Math.max(digits[j], other.digits[j]);
        return Arrays.equals(either, digits) ? this : new DigitBias(either);
    }
}
