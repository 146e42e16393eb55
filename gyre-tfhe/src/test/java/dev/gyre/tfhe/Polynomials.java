package dev.gyre.tfhe;

import java.util.Arrays;

/** Exact arithmetic modulo X^N + 1 and 2^64, in integers only. */
public final class Polynomials {
    private static final int SCHOOLBOOK_SIZE = 16;

    private Polynomials() {}

    public static long[] multiply(long[] a, long[] b) {
        int size = a.length;
        long[] product = karatsuba(a, b);
        long[] folded = new long[size];
        Arrays.setAll(folded, j -> product[j] - product[size + j]);
        return folded;
    }

    /** Multiplies every polynomial of {@code size} coefficients in {@code words} by X^exponent. */
    public static long[] rotate(long[] words, int size, int exponent) {
        long[] rotated = new long[words.length];
        for (int j = 0; j < words.length; j++) {
            int to = (j % size + exponent) & (2 * size - 1);
            rotated[j - j % size + to % size] = to < size ? words[j] : -words[j];
        }
        return rotated;
    }

    /** Adds {@code factor} times {@code term} to the words of {@code sum} from {@code at}. */
    public static void add(long[] sum, int at, long factor, long[] term) {
        for (int j = 0; j < term.length; j++) {
            sum[at + j] += factor * term[j];
        }
    }

    /** The unreduced product, in 2N coefficients. */
    private static long[] karatsuba(long[] a, long[] b) {
        int size = a.length;
        long[] product = new long[2 * size];
        if (size <= SCHOOLBOOK_SIZE) {
            for (int i = 0; i < size; i++) {
                for (int j = 0; j < size; j++) {
                    product[i + j] += a[i] * b[j];
                }
            }
            return product;
        }
        int half = size / 2;
        long[] aLow = Arrays.copyOf(a, half);
        long[] bLow = Arrays.copyOf(b, half);
        long[] aHigh = Arrays.copyOfRange(a, half, size);
        long[] bHigh = Arrays.copyOfRange(b, half, size);
        long[] low = karatsuba(aLow, bLow);
        long[] high = karatsuba(aHigh, bHigh);
        for (int j = 0; j < half; j++) {
            aLow[j] += aHigh[j];
            bLow[j] += bHigh[j];
        }
        long[] both = karatsuba(aLow, bLow);
        System.arraycopy(low, 0, product, 0, size);
        System.arraycopy(high, 0, product, size, size);
        for (int j = 0; j < size; j++) {
            product[half + j] += both[j] - low[j] - high[j];
        }
        return product;
    }
}
