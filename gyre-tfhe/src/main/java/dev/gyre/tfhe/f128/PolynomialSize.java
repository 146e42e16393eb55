package dev.gyre.tfhe.f128;

/** The N of the ring modulo X^N + 1: a power of two from 256 to 4096. */
public record PolynomialSize(int coefficients) {
    public static final int MIN = 256;
    public static final int MAX = 4096;

    public PolynomialSize {
        if (coefficients < MIN || coefficients > MAX || Integer.bitCount(coefficients) != 1) {
            throw new IllegalArgumentException("The 128-bit FFT takes a power of two from %d to %d coefficients, not %d"
                    .formatted(MIN, MAX, coefficients));
        }
    }

    /** The longs of a polynomial with 128-bit coefficients. */
    public int torusLongs() {
        return 2 * coefficients;
    }

    /** The doubles of a spectrum: four for each complex point. */
    public int spectrumDoubles() {
        return 2 * coefficients;
    }

    int points() {
        return coefficients / 2;
    }

    int logPoints() {
        return Integer.numberOfTrailingZeros(points());
    }
}
