package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.ScanSecret.ARCS;

import dev.gyre.tfhe.ring.Zeta;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntToDoubleFunction;

/**
 * A bound by frequency, with one number for each arc of the upper half of the unit circle. For a noise e it bounds the
 * arc's mean of E |e(z)|^2 / N, and for a factor m the arc's largest |m(z)|^2. It is immutable.
 */
final class ArcVariance {
    /** A number from {@code least} to {@code most}, times X^shift. */
    record Coefficient(int shift, double least, double most) {}

    static final ArcVariance ZERO = flat(0);

    /** Of 2 - X, which turns a total's coefficients into its digits. */
    static final ArcVariance TO_DIGITS = largest(root -> 5 - 4 * Zeta.cos(root));

    private final double[] arcs;

    private ArcVariance(double[] arcs) {
        this.arcs = arcs;
    }

    static ArcVariance flat(double variance) {
        double[] arcs = new double[ARCS];
        Arrays.fill(arcs, variance);
        return new ArcVariance(arcs);
    }

    /** The largest value in each arc of a function of a root's exponent. */
    static ArcVariance largest(IntToDoubleFunction function) {
        double[] arcs = new double[ARCS];
        for (int root = 1; root < N; root += 2) {
            arcs[root * ARCS / N] = Math.max(arcs[root * ARCS / N], function.applyAsDouble(root));
        }
        return new ArcVariance(arcs);
    }

    /**
     * Of a sum of such terms, over all their values. It is its centre plus at most h_i either way from each term. Those
     * reach sum h_i |cos(a_i)| in any direction, whose square is at most (sum h_i) (sum h_i cos^2(a_i)).
     */
    static ArcVariance gain(List<Coefficient> terms) {
        return largest(root -> {
            double re = 0, im = 0, reach = 0, twiceRe = 0, twiceIm = 0;
            for (Coefficient term : terms) {
                double centre = (term.most + term.least) / 2, half = (term.most - term.least) / 2;
                double cos = Zeta.cos(root * term.shift), sin = Zeta.sin(root * term.shift);
                re += centre * cos;
                im += centre * sin;
                reach += half;
                twiceRe += half * (cos * cos - sin * sin);
                twiceIm += half * 2 * cos * sin;
            }
            double twice = Math.sqrt(twiceRe * twiceRe + twiceIm * twiceIm);
            double most = Math.sqrt(re * re + im * im) + Math.sqrt(reach * (reach + twice) / 2);
            return most * most;
        });
    }

    /** Of the sum of two uncorrelated noises. */
    ArcVariance plus(ArcVariance other) {
        return with(other, Double::sum);
    }

    /** Of the sum of any two noises: their deviations add. */
    ArcVariance plusInStep(ArcVariance other) {
        return this == ZERO ? other : with(other, (a, b) -> a + b + 2 * Math.sqrt(a * b));
    }

    /** Of either noise. */
    ArcVariance or(ArcVariance other) {
        return with(other, Math::max);
    }

    ArcVariance times(ArcVariance gain) {
        return with(gain, (a, b) -> a * b);
    }

    ArcVariance times(double gain) {
        return times(flat(gain));
    }

    /** The bound on any one coefficient's variance. */
    double mean() {
        double sum = 0;
        for (double arc : arcs) sum += arc;
        return sum / ARCS;
    }

    private ArcVariance with(ArcVariance other, DoubleBinaryOperator operator) {
        double[] result = new double[ARCS];
        for (int arc = 0; arc < ARCS; arc++) result[arc] = operator.applyAsDouble(arcs[arc], other.arcs[arc]);
        return new ArcVariance(result);
    }
}
