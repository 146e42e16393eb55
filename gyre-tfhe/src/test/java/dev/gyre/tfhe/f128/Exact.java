package dev.gyre.tfhe.f128;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Polynomials modulo X^N + 1 and 2^128 in {@link BigInteger}s: the oracle for the FFT and for key generation. */
public final class Exact {
    private static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(128);

    /** Room for a sum of 4,096 products of two words. */
    private static final int SLOT_BYTES = 34;

    private Exact() {}

    /** The representative in [-2^127, 2^127). */
    public static BigInteger centred(BigInteger value) {
        BigInteger reduced = value.mod(MODULUS);
        return reduced.testBit(127) ? reduced.subtract(MODULUS) : reduced;
    }

    public static BigInteger word(long[] words, int at) {
        return new BigInteger(ByteBuffer.allocate(16)
                .putLong(words[at + 1])
                .putLong(words[at])
                .array());
    }

    public static BigInteger[] torus(long[] words, int from, int count) {
        return IntStream.range(0, count)
                .mapToObj(j -> word(words, from + 2 * j))
                .toArray(BigInteger[]::new);
    }

    public static BigInteger[] integers(long[] values) {
        return Arrays.stream(values).mapToObj(BigInteger::valueOf).toArray(BigInteger[]::new);
    }

    /** The negacyclic convolution, by evaluating both factors at 2^272 and reading the digits of the product. */
    public static BigInteger[] multiply(BigInteger[] a, BigInteger[] b) {
        int n = a.length;
        byte[] product = new byte[2 * n * SLOT_BYTES];
        rightAlign(evaluate(a).multiply(evaluate(b)), product, product.length);
        return IntStream.range(0, n)
                .mapToObj(j -> centred(slot(product, j).subtract(slot(product, n + j))))
                .toArray(BigInteger[]::new);
    }

    /** log2 of the largest distance, modulo 2^128, between coefficients in the same place. */
    public static int errorBits(BigInteger[] actual, BigInteger[] expected) {
        return IntStream.range(0, expected.length)
                .map(j -> centred(actual[j].subtract(expected[j])).abs().bitLength())
                .max()
                .orElseThrow();
    }

    private static BigInteger evaluate(BigInteger[] polynomial) {
        byte[] bytes = new byte[polynomial.length * SLOT_BYTES];
        for (int j = 0; j < polynomial.length; j++) {
            rightAlign(polynomial[j].mod(MODULUS), bytes, bytes.length - j * SLOT_BYTES);
        }
        return new BigInteger(1, bytes);
    }

    private static void rightAlign(BigInteger value, byte[] bytes, int end) {
        byte[] digits = value.toByteArray();
        System.arraycopy(digits, 0, bytes, end - digits.length, digits.length);
    }

    private static BigInteger slot(byte[] bytes, int index) {
        return new BigInteger(1, bytes, bytes.length - (index + 1) * SLOT_BYTES, SLOT_BYTES);
    }
}
