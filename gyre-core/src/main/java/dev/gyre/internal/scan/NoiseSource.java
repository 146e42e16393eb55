package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.plane.PlaneCipher;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanKey.Keyswitches;
import dev.gyre.tfhe.scan.ScanSecret;
import java.util.stream.Stream;

/** Where a scan's noise comes from. The sizes are variances on a torus of length 1, and cryptography.md derives them. */
enum NoiseSource {
    /** The keyswitches of expansion: the sum over a leaf's coefficients. */
    LEAF,

    /** The rounding of doubles, in expansion and in the product, counted as a leaf's noise where the power is 1. */
    TRANSFORM,

    /** The most that expansion gives any combination of unit length of the coefficients of a block's leaves. */
    LEAF_PEAK,

    /** A stored plane's own noise, under the client key. */
    PLANE,

    /** The same under a public key, in the combination of rows that the large secret amplifies most. */
    PUBLIC_PLANE,

    /** What lies below a gadget's last scale, in units of that scale. */
    ROUNDING,

    /** The noise of the key for the secret's square, times its digit, and the transform's error in that product. */
    RELINEARISATION,

    /** Not a variance: what the clear 1 lacks, and what rounding cuts off it, is the same in every row. It counts once. */
    BIAS;

    /** The mean of |S(z)|^2 for the scan's secret. */
    static final double SECRET = N / 2.0;

    /** The most |s(z)|^2 for the large secret: its mean of 1/2 gives N / pi near z = 1, and this adds six deviations. */
    private static final double LARGE_PEAK = Math.pow(N / Math.PI + 6 * Math.sqrt(N / 8.0), 2);

    /** How far the noise of a split's key rows, together, may rise above its mean at one frequency. */
    private static final double KEY_PEAK = 2;

    /** What the transform's error adds to the upper splits, as measured. */
    private static final double UPPER_TRANSFORMS = 1.5;

    private static final double FRESH = Parameters.DEFAULT.glweNoise().variance();
    private static final double STORED = FRESH + PlaneCipher.ROUNDING_VARIANCE;

    double size() {
        return switch (this) {
            case LEAF -> N * splits().mapToDouble(NoiseSource::mean).sum();
            case TRANSFORM -> N * Math.pow(2, -67);
            case LEAF_PEAK ->
                UPPER_TRANSFORMS * splits().mapToDouble(NoiseSource::peak).sum();
            case PLANE -> STORED;
            // The key's own noise times r has the variance N/2, and peaks at far less than 32 times that.
            case PUBLIC_PLANE -> STORED * (LARGE_PEAK + 16 * N);
            case ROUNDING -> 1.0 / 12;
            case RELINEARISATION -> 2 * N * Math.scalb(FRESH / 12, 2 * ScanKey.SQUARE_BITS);
            case BIAS -> 1;
        };
    }

    private static Stream<Keyswitches> splits() {
        return Stream.concat(Stream.of(ScanKey.ROOT), ScanKey.STAGES.stream());
    }

    /** A leaf is a sum of as many images of a split's noise as its child has leaves. */
    private static double mean(Keyswitches split) {
        return split.images() * (keyNoise(split) + dropped(split) * SECRET) * leavesOfChild(split);
    }

    /** At worst those images add in step, and so do the images of the rounding error, which they share. */
    private static double peak(Keyswitches split) {
        double secret = split.equals(ScanKey.ROOT) ? LARGE_PEAK : ScanSecret.MAX_POWER * SECRET;
        return radix(split)
                * (KEY_PEAK * keyNoise(split) + radix(split) * dropped(split) * secret)
                * Math.pow(leavesOfChild(split), 2);
    }

    /** The root is divided by N, so its top four digits are next to zero. */
    private static double keyNoise(Keyswitches split) {
        int levels = split.levels() - (split.equals(ScanKey.ROOT) ? 4 : 0);
        return N * levels * (Math.scalb(1.0, 2 * split.bits()) + 2) / 12 * FRESH;
    }

    private static double dropped(Keyswitches split) {
        return Math.scalb(1.0 / 12, -2 * split.bits() * split.levels());
    }

    private static double radix(Keyswitches split) {
        return split.equals(ScanKey.ROOT) ? 2 : 4;
    }

    private static double leavesOfChild(Keyswitches split) {
        return N / (split.stride() * radix(split));
    }
}
