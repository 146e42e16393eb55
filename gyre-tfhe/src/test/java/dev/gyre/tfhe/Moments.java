package dev.gyre.tfhe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

/** The sample mean and variance of errors on a torus of length 1, with their standard errors. */
public final class Moments {
    /**
     * How many standard errors a measurement may stray. A correct implementation fails such a check
     * for fewer than one seed in 15,000.
     */
    public static final double TOLERANCE = 4;

    /** Standard errors for a one-sided confidence of 99%. */
    public static final double CONFIDENCE = 2.33;

    private long count;
    private double sum;
    private double squares;

    /** Checks phases whose plaintexts lie in their top {@code plaintextBits} against a distribution. */
    public static void assertNoise(long[] phases, int plaintextBits, TUniform noise) {
        Moments moments = new Moments();
        for (long phase : phases) {
            moments.add((phase << plaintextBits) >> plaintextBits);
        }
        moments.assertMatches("encryption noise", noise.variance(), noise.variance());
    }

    /** Adds an error, given as a signed 64-bit word. */
    public void add(long error) {
        addReal(onTorus(error));
    }

    public static double onTorus(long error) {
        return Math.scalb((double) error, -64);
    }

    public synchronized void addReal(double x) {
        count++;
        sum += x;
        squares += x * x;
    }

    public synchronized long count() {
        return count;
    }

    public synchronized double mean() {
        return sum / count;
    }

    public synchronized double variance() {
        return (squares - sum * mean()) / (count - 1);
    }

    public double meanError() {
        return Math.sqrt(variance() / count());
    }

    /** The standard error of the variance of independent Gaussian samples. */
    public double varianceError() {
        return variance() * Math.sqrt(2.0 / (count() - 1));
    }

    /** What the variance stays below, with a confidence of 99%. */
    public double varianceAtMost() {
        // The 1% quantile of a chi-squared variable over its degrees of freedom, after Wilson and Hilferty.
        double spread = 2 / (9.0 * (count() - 1));
        return variance() / Math.pow(1 - spread - CONFIDENCE * Math.sqrt(spread), 3);
    }

    /** Checks, up to sampling error, that the mean is zero and the variance in [least, most]. */
    public void assertMatches(String what, double least, double most) {
        assertMatches(what, 0, least, most);
    }

    /** The same, for a mean of at most {@code bias} either way. */
    public void assertMatches(String what, double bias, double least, double most) {
        double slack = TOLERANCE * Math.sqrt(2.0 / (count() - 1));
        assertThat(mean()).as("mean of %s", what).isCloseTo(0, within(bias + TOLERANCE * meanError()));
        assertThat(variance()).as("variance of %s", what).isBetween(least * (1 - slack), most * (1 + slack));
    }

    @Override
    public String toString() {
        return "mean %.2e +- %.1e, variance %.4e +- %.1e (%d samples)"
                .formatted(mean(), meanError(), variance(), varianceError(), count());
    }
}
