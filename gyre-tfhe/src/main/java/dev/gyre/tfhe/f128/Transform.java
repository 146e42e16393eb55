package dev.gyre.tfhe.f128;

import static dev.gyre.tfhe.f128.Arithmetic.GROUP;
import static dev.gyre.tfhe.f128.Arithmetic.IMAGINARY;
import static dev.gyre.tfhe.f128.Arithmetic.LOW;
import static dev.gyre.tfhe.f128.Arithmetic.WIDTH;

import dev.gyre.runtime.simd.Simd;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The double-double FFT of one polynomial on the calling thread. Immutable; its methods allocate nothing.
 *
 * <p>A real polynomial modulo X^N + 1 is folded into M = N/2 complex points, a[j] + i a[j + M], a polynomial modulo
 * X^M - i. Each pass splits every factor X^L - w^2 into X^(L/2) - w and X^(L/2) + w, so there is no separate twist and
 * no bit reversal. The last three passes would pair numbers of one group, so each tile of 8 x 8 points is transposed
 * before them.
 */
public final class Transform {
    private static final int TRANSPOSED_PASSES = 3;
    private static final Map<PolynomialSize, Transform> SHARED = new ConcurrentHashMap<>();

    private final PolynomialSize size;
    private final Arithmetic arithmetic;
    private final Pass[] passes;

    /** Pairs lie {@code half} doubles apart. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Pass(int half, double[] twiddles, double[] conjugates) {}

    /** The transform on the widest vectors that this JVM offers. */
    public static Transform of(PolynomialSize size) {
        return SHARED.computeIfAbsent(
                size, _ -> new Transform(size, Simd.lanes() > 1 ? new VectorArithmetic() : new ScalarArithmetic()));
    }

    /** The transform without vectors, which is the faster for a few hundred polynomials in a new JVM. */
    public static Transform scalar(PolynomialSize size) {
        return new Transform(size, new ScalarArithmetic());
    }

    Transform(PolynomialSize size, Arithmetic arithmetic) {
        this.size = size;
        this.arithmetic = arithmetic;
        passes = new Pass[size.logPoints()];
        for (int pass = 0; pass < passes.length; pass++) {
            passes[pass] = plan(pass);
        }
    }

    private Pass plan(int pass) {
        boolean transposed = pass >= passes.length - TRANSPOSED_PASSES;
        int factorPoints = size.points() >> pass;
        int blockGroups = transposed ? factorPoints : factorPoints / WIDTH;
        double[] twiddles = new double[size.spectrumDoubles() / blockGroups];
        double[] conjugates = new double[twiddles.length];
        for (int block = 0; block < twiddles.length / GROUP; block++) {
            int group = block * blockGroups;
            for (int lane = 0; lane < WIDTH; lane++) {
                int point = transposed ? (group / WIDTH * WIDTH + lane) * WIDTH + group % WIDTH : group * WIDTH;
                double[] root = Roots.power(size, exponent((1 << pass) + point / factorPoints) / 2);
                for (int part = 0; part < Roots.PARTS; part++) {
                    int at = block * GROUP + part * WIDTH + lane;
                    twiddles[at] = root[part];
                    conjugates[at] = part < 2 ? root[part] : -root[part];
                }
            }
        }
        return new Pass(blockGroups * GROUP / 2, twiddles, conjugates);
    }

    /** Factor f is X^L - exp(i pi exponent / N), and splits into the factors 2f and 2f + 1. */
    private int exponent(int factor) {
        return factor == 1 ? size.points() : exponent(factor / 2) / 2 + factor % 2 * size.coefficients();
    }

    public double[] newSpectrum() {
        return new double[size.spectrumDoubles()];
    }

    /** Transforms the N signed integers that start at {@code from}. */
    public void forwardIntegers(long[] coefficients, int from, double[] spectrum) {
        for (int j = 0; j < size.coefficients(); j++) {
            DoubleDouble.setInteger(checked(spectrum), place(j), coefficients[from + j]);
        }
        forward(spectrum);
    }

    /** Transforms the N torus values that start at {@code words[from]}. */
    public void forwardTorus(long[] words, int from, double[] spectrum) {
        for (int j = 0; j < size.coefficients(); j++) {
            DoubleDouble.setTorus(checked(spectrum), place(j), words[from + 2 * j], words[from + 2 * j + 1]);
        }
        forward(spectrum);
        for (int j = 0; j < size.coefficients(); j++) {
            int at = place(j);
            DoubleDouble.setSum(spectrum, at, spectrum[at], spectrum[at + LOW]);
        }
    }

    /**
     * A spectrum's values times a power of two, each rounded once to a double. Pair k is the real and the imaginary
     * part at exp(i pi (1 + 4k) / N).
     */
    public double[] rounded(double[] spectrum, double scale) {
        double[] pairs = new double[size.coefficients()];
        for (int point = 0; point < size.points(); point++) {
            int at = place((point & -WIDTH * WIDTH) + point % WIDTH * WIDTH + point / WIDTH % WIDTH);
            int to = exponent(size.points() + point) / 4 * 2;
            pairs[to] = (checked(spectrum)[at] + spectrum[at + LOW]) * scale;
            pairs[to + 1] = (spectrum[at + IMAGINARY] + spectrum[at + IMAGINARY + LOW]) * scale;
        }
        return pairs;
    }

    /** Adds the polynomial to N torus values, and destroys the spectrum. */
    public void backwardAdd(double[] spectrum, long[] words) {
        for (int pass = passes.length - 1; pass >= 0; pass--) {
            arithmetic.sumsAndDifferences(checked(spectrum), passes[pass].half());
            arithmetic.multiply(spectrum, passes[pass].conjugates(), passes[pass].half());
            if (pass == passes.length - TRANSPOSED_PASSES) {
                transposeTiles(spectrum);
            }
        }
        for (int j = 0; j < size.coefficients(); j++) {
            DoubleDouble.addToTorus(spectrum, place(j), passes.length, words, 2 * j);
        }
    }

    /** Multiplies {@code spectrum} by {@code factor}. */
    public void multiply(double[] spectrum, double[] factor) {
        arithmetic.multiply(checked(spectrum), checked(factor), GROUP);
    }

    /** Adds {@code term} to {@code sum}. */
    public void add(double[] sum, double[] term) {
        arithmetic.add(checked(sum), checked(term));
    }

    private void forward(double[] x) {
        for (int pass = 0; pass < passes.length; pass++) {
            if (pass == passes.length - TRANSPOSED_PASSES) {
                transposeTiles(x);
            }
            arithmetic.multiply(x, passes[pass].twiddles(), passes[pass].half());
            arithmetic.sumsAndDifferences(x, passes[pass].half());
        }
    }

    /** Where coefficient j is folded to. */
    private int place(int j) {
        int point = j & (size.points() - 1);
        return (point & -WIDTH) * Roots.PARTS + (point & (WIDTH - 1)) + (j >> passes.length) * IMAGINARY;
    }

    private static void transposeTiles(double[] x) {
        for (int tile = 0; tile < x.length; tile += WIDTH * GROUP) {
            for (int row = 1; row < WIDTH; row++) {
                for (int column = 0; column < row; column++) {
                    int below = tile + row * GROUP + column;
                    int above = tile + column * GROUP + row;
                    for (int part = 0; part < GROUP; part += WIDTH) {
                        double moved = x[below + part];
                        x[below + part] = x[above + part];
                        x[above + part] = moved;
                    }
                }
            }
        }
    }

    private double[] checked(double[] spectrum) {
        if (spectrum.length != size.spectrumDoubles()) {
            throw new IllegalArgumentException(
                    "A spectrum has %d doubles, not %d".formatted(size.spectrumDoubles(), spectrum.length));
        }
        return spectrum;
    }
}
