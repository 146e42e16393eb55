package dev.gyre.tfhe;

import dev.gyre.tfhe.ring.SecretPolynomial;
import java.util.List;
import java.util.stream.IntStream;

/** A secret cut into the polynomials of a ciphertext shape, ready to multiply masks. */
public final class GlweSecret {
    private final BinarySecret secret;
    private final GlweShape shape;
    private final List<SecretPolynomial> polynomials;

    public GlweSecret(BinarySecret secret, GlweShape shape) {
        if (secret.length() != shape.maskWords()) {
            throw new IllegalArgumentException(secret + " does not fit " + shape);
        }
        this.secret = secret;
        this.shape = shape;
        int size = shape.polynomialSize();
        polynomials = IntStream.range(0, size == 1 ? 0 : shape.k())
                .mapToObj(p -> new SecretPolynomial(size, j -> secret.bit(p * size + j)))
                .toList();
    }

    /** The secret as an LWE key. */
    public static GlweSecret lwe(BinarySecret secret) {
        return new GlweSecret(secret, GlweShape.lwe(secret.length()));
    }

    public BinarySecret bits() {
        return secret;
    }

    public GlweShape shape() {
        return shape;
    }

    /** Adds the sum of the products of mask and secret polynomials to the one at {@code body[to]}. */
    public void addMaskProduct(long[] mask, long[] body, int to) {
        if (shape.polynomialSize() == 1) {
            body[to] += secret.dot(mask, 0);
        }
        for (int p = 0; p < polynomials.size(); p++) {
            polynomials.get(p).multiplyAdd(mask, p * shape.polynomialSize(), body, to);
        }
    }

    /** Plaintext plus noise of a ciphertext: its mask polynomials, then its body. */
    public long[] phase(long[] glwe) {
        long[] phase = new long[shape.polynomialSize()];
        addMaskProduct(glwe, phase, 0);
        for (int j = 0; j < phase.length; j++) {
            phase[j] = glwe[shape.maskWords() + j] - phase[j];
        }
        return phase;
    }
}
