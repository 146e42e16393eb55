package dev.gyre.tfhe;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.gyre.tfhe.ring.Ring;
import dev.gyre.tfhe.ring.SecretPolynomial;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * LWE ciphertexts of dimension d made with a {@link CompactPublicKey}, in TFHE-rs's layout. Each d of them share a mask
 * polynomial: with t = firstTurn + i, ciphertext i has mask number t / d times X^(t mod d), and body i. A long list
 * costs 16 bytes a block.
 *
 * @param firstTurn zero, except in a slice
 * @param masks the mask polynomials end to end
 */
public record CompactBlocks(int dimension, int firstTurn, MemorySegment masks, MemorySegment bodies) {
    public CompactBlocks {
        checkDimension(dimension);
        Objects.checkIndex(firstTurn, dimension);
        long count = bodies.byteSize() / Long.BYTES;
        if (masks.byteSize() != maskWords(dimension, firstTurn, count) * Long.BYTES) {
            throw new IllegalArgumentException("a compact list of " + count + " blocks cannot have "
                    + masks.byteSize() / Long.BYTES + " mask words");
        }
    }

    /** Takes over the arrays, which the caller must not change afterwards. */
    public CompactBlocks(int dimension, long[] masks, long[] bodies) {
        this(dimension, 0, MemorySegment.ofArray(masks), MemorySegment.ofArray(bodies));
    }

    /** How many mask words a list of {@code count} ciphertexts has. */
    public static long maskWords(int dimension, long count) {
        return maskWords(dimension, 0, count);
    }

    /** The same, for a slice. */
    public static long maskWords(int dimension, int firstTurn, long count) {
        return count == 0 ? 0 : Math.multiplyExact(Math.ceilDiv(Math.addExact(firstTurn, count), dimension), dimension);
    }

    static void checkDimension(int dimension) {
        if (dimension < 2 || dimension > Ring.N || Integer.bitCount(dimension) != 1) {
            throw new IllegalArgumentException("unsupported public-key dimension " + dimension);
        }
    }

    public int count() {
        return Math.toIntExact(bodies.byteSize() / Long.BYTES);
    }

    /** Shares this list's memory. */
    public CompactBlocks slice(int first, int count) {
        Objects.checkFromIndexSize(first, count, count());
        long start = (long) firstTurn + first;
        int turn = (int) (start % dimension);
        return new CompactBlocks(
                dimension,
                turn,
                words(masks, count == 0 ? 0 : start - turn, maskWords(dimension, turn, count)),
                words(bodies, first, count));
    }

    /** Writes ciphertexts [first, first + count), each its mask and then its body, at the start of {@code target}. */
    public void expand(int first, int count, MemorySegment target) {
        Objects.checkFromIndexSize(first, count, count());
        // The mask times X^t is a window of its negation followed by itself.
        long[] doubled = new long[2 * dimension];
        for (int i = 0; i < count; i++) {
            long place = (long) firstTurn + first + i;
            int turn = (int) (place % dimension);
            if (i == 0 || turn == 0) {
                MemorySegment.copy(
                        masks, JAVA_LONG_UNALIGNED, (place - turn) * Long.BYTES, doubled, dimension, dimension);
                for (int j = 0; j < dimension; j++) {
                    doubled[j] = -doubled[dimension + j];
                }
            }
            long at = i * (dimension + 1L);
            MemorySegment.copy(doubled, dimension - turn, target, JAVA_LONG_UNALIGNED, at * Long.BYTES, dimension);
            target.setAtIndex(JAVA_LONG_UNALIGNED, at + dimension, bodies.getAtIndex(JAVA_LONG_UNALIGNED, first + i));
        }
    }

    /** Plaintext plus noise of every ciphertext. */
    public long[] phases(BinarySecret secret) {
        if (secret.length() != dimension) {
            throw new IllegalArgumentException(secret + " cannot open a list of dimension " + dimension);
        }
        SecretPolynomial reversed = new SecretPolynomial(dimension, j -> secret.bit(dimension - 1 - j));
        long[] phases = bodies.toArray(JAVA_LONG_UNALIGNED);
        Pieces.forEach(phases.length == 0 ? 0 : firstTurn + phases.length, dimension, (from, to) -> {
            long[] product = new long[dimension];
            reversed.multiplyAdd(words(masks, from, dimension).toArray(JAVA_LONG_UNALIGNED), 0, product, 0);
            for (int place = Math.max(from, firstTurn); place < to; place++) {
                phases[place - firstTurn] -= product[dimension - 1 - (place - from)];
            }
        });
        return phases;
    }

    private static MemorySegment words(MemorySegment all, long first, long count) {
        return all.asSlice(first * Long.BYTES, count * Long.BYTES);
    }
}
