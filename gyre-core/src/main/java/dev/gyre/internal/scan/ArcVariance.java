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
 *
 * <p>A noise also carries its {@linkplain PartnerNoise shares}, which have one bound for all frequencies.
 */
final class ArcVariance {
    /** A number from {@code least} to {@code most}, times X^shift. */
    record Coefficient(int shift, double least, double most) {}

    private static final double[] NO_SHARES = {};

    static final ArcVariance ZERO = flat(0);

    /** Of 2 - X, which turns a total's coefficients into its digits. */
    static final ArcVariance TO_DIGITS = largest(root -> 5 - 4 * Zeta.cos(root));

    private final double[] arcs;

    /** Empty if all are zero. */
    private final double[] shares;

    private ArcVariance(double[] arcs, double[] shares) {
        this.arcs = arcs;
        this.shares = shares;
    }

    private ArcVariance(double[] arcs) {
        this(arcs, NO_SHARES);
    }

    ArcVariance withShares(double[] shares) {
        return new ArcVariance(arcs, shares);
    }

    double[] shares() {
        return shares;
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
        return with(other, Double::sum, Double::sum);
    }

    /** Of the sum of any two noises: their deviations add. For the shares, (x + y)^2 is at most (1 + t) x^2 + (1 + 1/t) y^2. */
    ArcVariance plusInStep(ArcVariance other) {
        if (this == ZERO) return other;
        double mine = largest(shares), theirs = largest(other.shares), t = Math.sqrt(theirs / mine);
        return with(
                other,
                (a, b) -> a + b + 2 * Math.sqrt(a * b),
                mine == 0 || theirs == 0 ? Double::sum : (a, b) -> (1 + t) * a + (1 + 1 / t) * b);
    }

    /** Of either noise. */
    ArcVariance or(ArcVariance other) {
        return with(other, Math::max, Math::max);
    }

    ArcVariance times(ArcVariance gain) {
        double most = largest(gain.arcs);
        return with(gain, (a, b) -> a * b, (share, _) -> share * most);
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

    private static double largest(double[] values) {
        double most = 0;
        for (double value : values) most = Math.max(most, value);
        return most;
    }

    private ArcVariance with(ArcVariance other, DoubleBinaryOperator operator, DoubleBinaryOperator onShares) {
        double[] result = new double[ARCS];
        for (int arc = 0; arc < ARCS; arc++) result[arc] = operator.applyAsDouble(arcs[arc], other.arcs[arc]);
        int count = Math.max(shares.length, other.shares.length);
        double[] both = count == 0 ? NO_SHARES : new double[count];
        for (int i = 0; i < count; i++) {
            both[i] = onShares.applyAsDouble(
                    shares.length == 0 ? 0 : shares[i], other.shares.length == 0 ? 0 : other.shares[i]);
        }
        return new ArcVariance(result, both);
    }
}
