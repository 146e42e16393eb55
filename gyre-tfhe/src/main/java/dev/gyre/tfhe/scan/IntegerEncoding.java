package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.math.BigInteger;

/**
 * How a phase holds one integer v modulo 2^N + 1, with X standing for 2: coefficient j is v / 2^(j+1) modulo 1. Adding
 * phases adds their integers, with no carries. Twice a coefficient less the one before is a whole number, a digit of v,
 * plus noise. The encoding is that of Chen, Laine, Player and Xia.
 */
public final class IntegerEncoding {
    public static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(N).add(BigInteger.ONE);

    private IntegerEncoding() {}

    /** The phase of an integer, with no noise but the rounding to 32 bits. */
    public static int[] encode(BigInteger value) {
        BigInteger v = value.mod(MODULUS);
        int[] phase = new int[N];
        double x = 0;
        // Starting early takes in the top bits, which wrap round negated. Bit N is one of them.
        for (int j = -Long.SIZE; j < N; j++) {
            x = (x + (j >= 0 && v.testBit(j) ? 1 : 0) - (j <= 0 && v.testBit(j + N) ? 1 : 0)) / 2;
            if (j >= 0) phase[j] = (int) Math.round(x * 0x1p32);
        }
        return phase;
    }

    /** The integer of a phase, from 0 to 2^N. It is right if all the {@link #errors} were really under 1/2. */
    public static BigInteger decode(int[] phase) {
        byte[] bytes = new byte[N / Byte.SIZE + 1];
        long carry = 0;
        for (int at = 0; at < N; at += Byte.SIZE) {
            for (int bit = 0; bit < Byte.SIZE; bit++) carry += (unrounded(phase, at + bit) + (1L << 31)) >> 32 << bit;
            bytes[(N - at) / Byte.SIZE] = (byte) carry;
            carry >>= Byte.SIZE;
        }
        bytes[0] = (byte) carry;
        return new BigInteger(bytes).mod(MODULUS);
    }

    /** The number from -2^(N-1) to 2^(N-1) that is congruent to a decoded integer. */
    public static BigInteger signed(BigInteger decoded) {
        return decoded.compareTo(MODULUS.shiftRight(1)) > 0 ? decoded.subtract(MODULUS) : decoded;
    }

    /**
     * One of several numbers that were added into an integer side by side.
     *
     * @param signed whether they may be negative. Then each has a sign bit, and the integer is {@link #signed} too
     */
    public static BigInteger field(BigInteger total, int offset, int width, boolean signed) {
        BigInteger modulus = BigInteger.ONE.shiftLeft(width);
        BigInteger bits = total.shiftRight(offset).and(modulus.subtract(BigInteger.ONE));
        if (!signed) return bits;
        // The fields below come to less than half a unit either way, so rounding undoes what they borrowed.
        if (offset > 0 && total.testBit(offset - 1)) bits = bits.add(BigInteger.ONE);
        return bits.bitLength() < width ? bits : bits.subtract(modulus);
    }

    /** How far each digit of a phase is from a whole number. */
    public static double[] errors(int[] phase) {
        double[] errors = new double[N];
        for (int j = 0; j < N; j++) errors[j] = (int) unrounded(phase, j) * 0x1p-32;
        return errors;
    }

    /** Digit j with its noise, times 2^32. */
    private static long unrounded(int[] phase, int j) {
        return 2L * phase[j] + (j == 0 ? phase[N - 1] : -(long) phase[j - 1]);
    }
}
