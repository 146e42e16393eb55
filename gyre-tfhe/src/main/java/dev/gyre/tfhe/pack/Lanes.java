package dev.gyre.tfhe.pack;

import dev.gyre.tfhe.RootTree;
import dev.gyre.tfhe.cpu.InnerProducts;

/**
 * Many polynomials of a pack's size, side by side: {@code re[j]} and {@code im[j]} hold coefficients j and j + N/2 of
 * each. A butterfly is then one plain loop over whole arrays, which the JIT compiles to the widest vectors it has.
 */
final class Lanes {
    /** Complex points in a transform. */
    static final int POINTS = Pack.CAPACITY / 2;

    private final double[][] re;
    private final double[][] im;

    Lanes(int width) {
        re = new double[POINTS][width];
        im = new double[POINTS][width];
    }

    /** One coefficient of every polynomial. */
    double[] coefficient(int j) {
        return j < POINTS ? re[j] : im[j - POINTS];
    }

    /** Sets lane p, point by point, to the sum over all lanes of {@code a} times {@code b[p]}. */
    void setToInnerProducts(Lanes a, Lanes[] b, InnerProducts products) {
        double[] sum = new double[2];
        for (int point = 0; point < POINTS; point++) {
            for (int lane = 0; lane < b.length; lane++) {
                products.multiply(a.re[point], a.im[point], b[lane].re[point], b[lane].im[point], sum);
                re[point][lane] = sum[0];
                im[point][lane] = sum[1];
            }
        }
    }

    void forward() {
        forward(1, 0, POINTS / 2);
    }

    /** {@link #POINTS} times the inverse of {@link #forward()}. */
    void backward() {
        backward(1, 0, POINTS / 2);
    }

    // Depth first, so that the lower levels work within the cache.
    private void forward(int node, int start, int span) {
        if (span > 0) {
            for (int j = start; j < start + span; j++) {
                split(re[j], im[j], re[j + span], im[j + span], RootTree.cos(node), RootTree.sin(node));
            }
            forward(2 * node, start, span / 2);
            forward(2 * node + 1, start + span, span / 2);
        }
    }

    private void backward(int node, int start, int span) {
        if (span > 0) {
            backward(2 * node, start, span / 2);
            backward(2 * node + 1, start + span, span / 2);
            for (int j = start; j < start + span; j++) {
                merge(re[j], im[j], re[j + span], im[j + span], RootTree.cos(node), RootTree.sin(node));
            }
        }
    }

    private static void split(double[] aRe, double[] aIm, double[] bRe, double[] bIm, double cos, double sin) {
        for (int lane = 0; lane < aRe.length; lane++) {
            double u = bRe[lane] * cos - bIm[lane] * sin;
            double v = bRe[lane] * sin + bIm[lane] * cos;
            double x = aRe[lane];
            double y = aIm[lane];
            aRe[lane] = x + u;
            aIm[lane] = y + v;
            bRe[lane] = x - u;
            bIm[lane] = y - v;
        }
    }

    private static void merge(double[] aRe, double[] aIm, double[] bRe, double[] bIm, double cos, double sin) {
        for (int lane = 0; lane < aRe.length; lane++) {
            double u = aRe[lane] - bRe[lane];
            double v = aIm[lane] - bIm[lane];
            aRe[lane] += bRe[lane];
            aIm[lane] += bIm[lane];
            bRe[lane] = u * cos + v * sin;
            bIm[lane] = v * cos - u * sin;
        }
    }
}
