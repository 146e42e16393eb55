package dev.gyre.tfhe.cpu;

import org.jspecify.annotations.Nullable;

/**
 * Complex inner products of arrays. The JIT vectorises no such loop by itself, because that would reorder the sum. Like
 * the other kernels, these are scalar until the vector code has been compiled. Any thread may call them.
 */
public final class InnerProducts {
    /** Lengths are multiples of this: two of the widest vectors. */
    private static final int STEP = 16;

    private final VectorPath path;
    private final @Nullable Passes passes;

    InnerProducts(VectorPath path) {
        this.path = path;
        passes = path.layout().lanes() > 1 ? Passes.of(path.layout()) : null;
    }

    /** The fastest that this JVM has. */
    public static InnerProducts best() {
        return new InnerProducts(VectorPath.Work.BOOTSTRAP.best());
    }

    /** For tests: always 2, 4 or 8 lanes, emulated if need be, or with 1 the scalar path. */
    public static InnerProducts withLanes(int lanes) {
        return new InnerProducts(VectorPath.Work.BOOTSTRAP.forced(lanes));
    }

    /** Writes the real and then the imaginary part of the sum of a[i] b[i]. Each path rounds in its own way. */
    public void multiply(double[] aRe, double[] aIm, double[] bRe, double[] bIm, double[] sum) {
        if (aRe.length == 0 || aRe.length % STEP != 0) {
            throw new IllegalArgumentException(
                    "an inner product takes a positive multiple of " + STEP + " numbers, not " + aRe.length);
        }
        if (passes != null && path.ready()) passes.innerProduct(aRe, aIm, bRe, bIm, sum);
        else multiplyScalars(aRe, aIm, bRe, bIm, sum);
    }

    private static void multiplyScalars(double[] aRe, double[] aIm, double[] bRe, double[] bIm, double[] sum) {
        double re = 0, im = 0;
        for (int i = 0; i < aRe.length; i++) {
            re += aRe[i] * bRe[i] - aIm[i] * bIm[i];
            im += aRe[i] * bIm[i] + aIm[i] * bRe[i];
        }
        sum[0] = re;
        sum[1] = im;
    }
}
