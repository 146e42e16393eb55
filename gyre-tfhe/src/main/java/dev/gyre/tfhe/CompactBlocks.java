package dev.gyre.tfhe;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;

/**
 * LWE ciphertexts of dimension d made with a {@link CompactPublicKey}, in TFHE-rs's layout. Each d of them share a mask
 * polynomial: ciphertext i has mask number i / d times X^(i mod d), and body i. A long list costs 16 bytes a block.
 */
public final class CompactBlocks {
    private final int dimension;
    private final long[] masks;
    private final long[] bodies;

    /** Takes over the arrays, which the caller must not change afterwards. */
    public CompactBlocks(int dimension, long[] masks, long[] bodies) {
        checkDimension(dimension);
        if (masks.length != maskWords(dimension, bodies.length)) {
            throw new IllegalArgumentException(
                    "a compact list of " + bodies.length + " blocks cannot have " + masks.length + " mask words");
        }
        this.dimension = dimension;
        this.masks = masks;
        this.bodies = bodies;
    }

    /** How many mask words a list of {@code count} ciphertexts has. */
    public static long maskWords(int dimension, long count) {
        return Math.multiplyExact(Math.ceilDiv(count, dimension), dimension);
    }

    static void checkDimension(int dimension) {
        if (dimension < 2 || dimension > GlweShape.MAX_POLYNOMIAL_SIZE || Integer.bitCount(dimension) != 1) {
            throw new IllegalArgumentException("unsupported public-key dimension " + dimension);
        }
    }

    public int dimension() {
        return dimension;
    }

    public int count() {
        return bodies.length;
    }

    /** The mask polynomials end to end, read-only. */
    public MemorySegment masks() {
        return MemorySegment.ofArray(masks).asReadOnly();
    }

    /** The bodies, read-only. */
    public MemorySegment bodies() {
        return MemorySegment.ofArray(bodies).asReadOnly();
    }

    /** Writes ciphertexts [first, first + count), each its mask and then its body, at the start of {@code target}. */
    public void expand(int first, int count, MemorySegment target) {
        Objects.checkFromIndexSize(first, count, count());
        // The mask times X^t is a window of its negation followed by itself.
        long[] doubled = new long[2 * dimension];
        for (int i = first; i < first + count; i++) {
            int turn = i % dimension;
            if (i == first || turn == 0) {
                for (int j = 0; j < dimension; j++) {
                    doubled[j] = -masks[i - turn + j];
                }
                System.arraycopy(masks, i - turn, doubled, dimension, dimension);
            }
            long at = (i - first) * (dimension + 1L);
            MemorySegment.copy(
                    doubled, dimension - turn, target, ValueLayout.JAVA_LONG_UNALIGNED, at * Long.BYTES, dimension);
            target.setAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, at + dimension, bodies[i]);
        }
    }

    /** Plaintext plus noise of every ciphertext. */
    public long[] phases(BinarySecret secret) {
        if (secret.length() != dimension) {
            throw new IllegalArgumentException(secret + " cannot open a list of dimension " + dimension);
        }
        BinaryPolynomial reversed = new BinaryPolynomial(dimension, j -> secret.bit(dimension - 1 - j));
        long[] phases = new long[count()];
        Pieces.forEach(count(), dimension, (from, to) -> {
            long[] product = new long[dimension];
            reversed.multiplyAdd(masks, from, product, 0);
            for (int i = from; i < to; i++) {
                phases[i] = bodies[i] - product[dimension - 1 - (i - from)];
            }
        });
        return phases;
    }
}
