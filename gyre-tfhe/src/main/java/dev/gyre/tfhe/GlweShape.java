package dev.gyre.tfhe;

import dev.gyre.tfhe.ring.Ring;

/**
 * The shape of a GLWE ciphertext: {@code k} mask polynomials and a body, modulo X^polynomialSize +
 * 1. An LWE ciphertext is the case of polynomials with one coefficient.
 */
public record GlweShape(int k, int polynomialSize) {
    /** The ring's polynomials, with coefficients of two words. */
    private static final int MAX_POLYNOMIAL_SIZE = 2 * Ring.N;

    private static final int MAX_MASK_WORDS = 1 << 16;

    public GlweShape {
        if (Integer.bitCount(polynomialSize) != 1
                || polynomialSize < 1
                || polynomialSize > MAX_POLYNOMIAL_SIZE
                || k < 1
                || (long) k * polynomialSize > MAX_MASK_WORDS) {
            throw new IllegalArgumentException("unsupported ciphertext shape: k = " + k + ", N = " + polynomialSize);
        }
    }

    /** The shape of an LWE ciphertext. */
    public static GlweShape lwe(int dimension) {
        return new GlweShape(dimension, 1);
    }

    /** Words in the mask: also the length of the secret, and the dimension of an extracted LWE. */
    public int maskWords() {
        return k * polynomialSize;
    }

    /** Words in mask and body. */
    public int words() {
        return (k + 1) * polynomialSize;
    }
}
