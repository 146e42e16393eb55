package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.Arrays;

/**
 * For each digit of an accumulator, a bound on the error that may be the same in every row. A coefficient is half of its
 * digit, a quarter of the one before and so on, so the largest of them bounds the coefficients too. It is immutable.
 */
final class DigitBias {
    static final DigitBias ZERO = flat(0);

    /** The first digits' bounds. All the others have {@link #rest}, so a narrow field's are quick to follow. */
    private final double[] digits;

    private final double rest, largest;

    private DigitBias(double[] digits, double rest) {
        this.digits = digits;
        this.rest = rest;
        double most = digits.length < N ? rest : 0;
        for (double digit : digits) most = Math.max(most, digit);
        largest = most;
    }

    static DigitBias flat(double bias) {
        return new DigitBias(new double[0], bias);
    }

    static DigitBias at(int digit, double bias) {
        double[] digits = new double[digit + 1];
        digits[digit] = bias;
        return new DigitBias(digits, 0);
    }

    double largest() {
        return largest;
    }

    /** This plus another times X^shift, times a number of at most that size. */
    DigitBias plus(DigitBias other, int shift, double size) {
        if (other.largest == 0 || size == 0) return this;
        if (largest == 0 && shift == 0 && size == 1) return other;
        int reach = other.digits.length == 0 ? 0 : Math.min(N, other.digits.length + shift);
        double[] sum = new double[Math.max(digits.length, reach)];
        for (int j = 0; j < sum.length; j++) sum[j] = get(j) + size * other.get((j - shift) & (N - 1));
        return new DigitBias(sum, rest + size * other.rest);
    }

    /** Of either. Most choices are between equal biases, and then nothing is made. */
    DigitBias or(DigitBias other) {
        if (other == this || other.largest == 0) return this;
        if (largest == 0) return other;
        double[] either = new double[Math.max(digits.length, other.digits.length)];
        for (int j = 0; j < either.length; j++) either[j] = Math.max(get(j), other.get(j));
        return rest >= other.rest && Arrays.equals(either, digits)
                ? this
                : new DigitBias(either, Math.max(rest, other.rest));
    }

    private double get(int digit) {
        return digit < digits.length ? digits[digit] : rest;
    }
}
