package dev.gyre.tfhe.f128;

import static dev.gyre.tfhe.f128.DoubleDouble.error;
import static java.lang.Math.fma;

import dev.gyre.runtime.simd.Simd;

/** One number at a time, with the same roundings as {@link VectorArithmetic} wherever the processor has FMA. */
final class ScalarArithmetic implements Arithmetic {
    @Override
    public void multiply(double[] x, double[] factors, int tail) {
        int block = x.length / (factors.length / GROUP);
        for (int end = block, factor = 0; factor < factors.length; end += block, factor += GROUP) {
            for (int group = end - tail; group < end; group += GROUP) {
                for (int lane = 0; lane < WIDTH; lane++) {
                    multiplyOne(x, group + lane, factors, factor + lane);
                }
            }
        }
    }

    /** (a + ib)(c + id). */
    private static void multiplyOne(double[] x, int at, double[] w, int from) {
        double a = x[at];
        double aLow = x[at + LOW];
        double b = x[at + IMAGINARY];
        double bLow = x[at + IMAGINARY + LOW];
        double c = w[from];
        double cLow = w[from + LOW];
        double d = w[from + IMAGINARY];
        double dLow = w[from + IMAGINARY + LOW];
        sum(x, at, a * c, productLow(a, aLow, c, cLow), -(b * d), -productLow(b, bLow, d, dLow));
        sum(x, at + IMAGINARY, a * d, productLow(a, aLow, d, dLow), b * c, productLow(b, bLow, c, cLow));
    }

    private static double productLow(double a, double aLow, double b, double bLow) {
        if (Simd.FMA) {
            return fma(aLow, b, fma(a, bLow, fma(a, b, -(a * b))));
        }
        // Dekker's product: halves of 26 bits multiply exactly.
        double aTop = top(a);
        double bTop = top(b);
        double aRest = a - aTop;
        double bRest = b - bTop;
        double error = (((aTop * bTop - a * b) + aTop * bRest) + aRest * bTop) + aRest * bRest;
        return error + (a * bLow + aLow * b);
    }

    private static double top(double x) {
        double spread = x * (0x1p27 + 1);
        return spread - (spread - x);
    }

    @Override
    public void sumsAndDifferences(double[] x, int half) {
        for (int pair = 0; pair < x.length; pair += 2 * half) {
            for (int reals = pair; reals < pair + half; reals += IMAGINARY) {
                for (int at = reals; at < reals + WIDTH; at++) {
                    double a = x[at];
                    double aLow = x[at + LOW];
                    double b = x[at + half];
                    double bLow = x[at + half + LOW];
                    sum(x, at, a, aLow, b, bLow);
                    sum(x, at + half, a, aLow, -b, -bLow);
                }
            }
        }
    }

    @Override
    public void add(double[] sum, double[] term) {
        for (int reals = 0; reals < sum.length; reals += IMAGINARY) {
            for (int at = reals; at < reals + WIDTH; at++) {
                sum(sum, at, sum[at], sum[at + LOW], term[at], term[at + LOW]);
            }
        }
    }

    private static void sum(double[] x, int at, double a, double aLow, double b, double bLow) {
        double high = a + b;
        x[at] = high;
        x[at + LOW] = error(a, b, high) + (aLow + bLow);
    }
}
