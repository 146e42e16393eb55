package dev.gyre.tfhe.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.ring.Ring;
import dev.gyre.tfhe.ring.Zeta;
import java.lang.foreign.MemorySegment;

/**
 * Where numbers lie in memory, for vectors of {@code lanes} doubles. Sizes are in bytes unless they count something.
 *
 * <p>A spectrum is a polynomial's values at 1,024 roots, stored as slots: a vector of real parts, then one of
 * imaginary parts. One lane is the scalar path's layout.
 */
record Layout(int lanes) {
    /** Coefficients in a polynomial. */
    static final int N = Ring.N;

    /** Complex values in a spectrum. */
    static final int POINTS = N / 2;

    /** Secret bits in a group of a multi-bit key, and the GGSWs that the key holds for each group. */
    static final int GROUP_BITS = 4, GROUP_GGSWS = 1 << GROUP_BITS;

    /** A polynomial or a spectrum, and parts of one. */
    static final long POLYNOMIAL = (long) N * Double.BYTES, QUARTER = POLYNOMIAL / 4, EIGHTH = POLYNOMIAL / 8;

    /** A polynomial of an accumulator: its first vector is repeated after it, negated, for loads that wrap round. */
    static final long WRAPPED = POLYNOMIAL + 64;

    /**
     * The two spectra of an accumulator are four pairs of quarters, and a pair stays in the L1 cache between the outer
     * passes. The padding keeps quarters out of each other's cache sets. Those SPECTRA bytes are a <em>cell</em>, which
     * also has room for an accumulator's two polynomials.
     */
    static final long PITCH = QUARTER + 128, PAIR = 2 * PITCH, SPECTRA = 4 * PAIR;

    /** The vectors that follow the first pass's three twiddles: see {@link Digits}. */
    static final int SHIFT = 9, KEEP = 10, BIAS = 11, PER_TURN = 12, MINUS_TURN = 13, ROUNDER = 14;

    private static final int[][] PLACES = {
        new Layout(1).places(), new Layout(2).places(), new Layout(4).places(), new Layout(8).places()
    };

    Layout {
        if (lanes != 1 && lanes != 2 && lanes != 4 && lanes != 8) {
            throw new IllegalArgumentException("the CPU kernels have 1, 2, 4 or 8 lanes, not " + lanes);
        }
    }

    long vector() {
        return (long) lanes * Double.BYTES;
    }

    long slot() {
        return 2 * vector();
    }

    int slots() {
        return POINTS / lanes;
    }

    /** Radix-4 passes, the first included, until leaves of lanes^2 points are left. */
    int radix4Passes() {
        return 5 - Integer.numberOfTrailingZeros(lanes);
    }

    /** Passes over a quarter: the rest of those, then the leaves, which take two with eight lanes. */
    int passes() {
        return radix4Passes() - 1 + (lanes == 8 ? 2 : 1);
    }

    /** The exponent between the roots of neighbouring lanes. */
    int laneStep() {
        return 2 * N / (lanes * lanes);
    }

    /** The exponent of the root at which the first lane of a slot evaluates its polynomial. */
    int root(int slot) {
        int points = lanes * lanes;
        int leaf = Zeta.modulus(radix4Passes(), slot / lanes) / points;
        return (leaf - slot % lanes * lanes * laneStep()) & (2 * N - 1);
    }

    /** The index of the double that holds, in this layout, the real part of a scalar spectrum's point. */
    int place(int point) {
        return PLACES[Integer.numberOfTrailingZeros(lanes)][point];
    }

    /** The exponent of the root of unity that the vector transform leaves a point multiplied by: see {@link Twiddles}. */
    int phase(int point) {
        return -Fft.root(point) * (place(point) & (lanes - 1));
    }

    /** Stores a spectrum of the scalar transform as a plain one, with its quarters {@code stride} bytes apart. */
    void store(double[] pairs, MemorySegment target, long first, long stride) {
        double[] spectrum = new double[N];
        for (int point = 0; point < POINTS; point++) {
            spectrum[place(point)] = pairs[2 * point];
            spectrum[place(point) + lanes] = pairs[2 * point + 1];
        }
        for (int q = 0; q < 4; q++)
            MemorySegment.copy(spectrum, q * N / 4, target, JAVA_DOUBLE, first + q * stride, N / 4);
    }

    private int[] places() {
        int[] byRoot = new int[2 * N];
        for (int slot = 0; slot < slots(); slot++) {
            for (int lane = 0; lane < lanes; lane++) {
                byRoot[(root(slot) + lane * laneStep()) & (2 * N - 1)] = 2 * lanes * slot + lane;
            }
        }
        int[] places = new int[POINTS];
        for (int point = 0; point < POINTS; point++) places[point] = byRoot[Fft.root(point)];
        return places;
    }
}
