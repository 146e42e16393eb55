package dev.gyre.tfhe.f128;

import static dev.gyre.tfhe.f128.Arithmetic.LOW;

/** Single double-doubles, each a high part at some index of an array and a low part {@link Arithmetic#LOW} further. */
final class DoubleDouble {
    private static final long PIECE = (1L << 43) - 1;

    private DoubleDouble() {}

    /** What rounding took from {@code sum = a + b}, exactly (Knuth's two-sum). */
    static double error(double a, double b, double sum) {
        double kept = sum - a;
        return (a - (sum - kept)) + (b - kept);
    }

    static void setSum(double[] x, int at, double a, double b) {
        double sum = a + b;
        x[at] = sum;
        x[at + LOW] = error(a, b, sum);
    }

    static void setInteger(double[] x, int at, long value) {
        setSum(x, at, (double) (value >> 32) * 0x1p32, (double) (value & 0xFFFF_FFFFL));
    }

    /** Takes the representative in [-1/2, 1/2), from three pieces that doubles hold exactly. */
    static void setTorus(double[] x, int at, long low, long high) {
        double top = (double) (high >> 22) * 0x1p-42;
        double middle = (double) ((high << 21 | low >>> 43) & PIECE) * 0x1p-85;
        double sum = top + middle;
        setSum(x, at, sum, error(top, middle, sum) + (double) (low & PIECE) * 0x1p-128);
    }

    /** Adds the value over 2^scale, modulo 1 and rounded, to the word that starts at {@code words[to]}. */
    static void addToTorus(double[] x, int at, int scale, long[] words, int to) {
        // Once normalised, at most one of the two parts is rounded.
        double sum = x[at] + x[at + LOW];
        addToTorus(sum, scale, words, to);
        addToTorus(error(x[at], x[at + LOW], sum), scale, words, to);
    }

    private static void addToTorus(double value, int scale, long[] words, int to) {
        long bits = Double.doubleToRawLongBits(value);
        long sign = bits >> 63;
        long mantissa = (((bits & ((1L << 52) - 1)) | 1L << 52) ^ sign) - sign;
        int shift = (int) (bits >> 52 & 0x7FF) - 1075 + 128 - scale;
        if (shift < 0) {
            Words.addShifted(words, to, ((mantissa >> Math.min(-shift - 1, 63)) + 1) >> 1, 0);
        } else if (shift < 128) {
            Words.addShifted(words, to, mantissa, shift);
        }
    }
}
