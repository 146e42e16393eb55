package dev.gyre.tfhe.squash;

import static dev.gyre.tfhe.squash.Squashing.BLOCK_LONGS;
import static dev.gyre.tfhe.squash.Squashing.DELTA_LOG;
import static dev.gyre.tfhe.squash.Squashing.K;
import static dev.gyre.tfhe.squash.Squashing.N;

import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.f128.Words;
import dev.gyre.tfhe.ring.SecretPolynomial;
import dev.gyre.tfhe.share.Replication;
import dev.gyre.tfhe.share.SecretPiece;
import java.util.List;

/** The secret that squashed blocks are encrypted under. No branch or address depends on a bit of it. */
public final class SquashSecret {
    /** The length of the secret. */
    public static final int BITS = K * N;

    private final BinarySecret bits;
    private final SecretPolynomial[] polynomials = new SecretPolynomial[K];

    public SquashSecret(BinarySecret bits) {
        if (bits.length() != BITS) {
            throw new IllegalArgumentException("a squashing secret has " + BITS + " bits, not " + bits.length());
        }
        this.bits = bits;
        for (int p = 0; p < K; p++) {
            int first = p * N;
            polynomials[p] = new SecretPolynomial(N, j -> bits.bit(first + j));
        }
    }

    /** The value, in [0, 32), of the squashed block that starts at {@code blocks[at]}. */
    public int decrypt(long[] blocks, int at) {
        int shift = DELTA_LOG - Long.SIZE;
        return (int) ((phase(blocks, at)[1] + (1L << (shift - 1))) >>> shift);
    }

    /** Its plaintext plus noise, as one 128-bit word. */
    public long[] phase(long[] blocks, int at) {
        long[] phase = {blocks[at + BLOCK_LONGS - 2], blocks[at + BLOCK_LONGS - 1]};
        for (int i = 0; i < BITS; i++) {
            long selector = -bits.bit(i);
            Words.subtract(phase, 0, blocks[at + 2 * i] & selector, blocks[at + 2 * i + 1] & selector);
        }
        return phase;
    }

    /** The pieces that shares of it are made of. */
    public List<SecretPiece> split(Replication sharing, SecretRandom random) {
        return sharing.split(BITS, bits::bit, random);
    }

    long bit(int index) {
        return bits.bit(index);
    }

    /**
     * Adds the inner product of a GLWE mask with this secret to the polynomial at {@code bodies[to]}, exactly. Flipping
     * the top bit of each 32-bit limb of x + 0x80000000...80000000 gives signed limbs that add up to x.
     */
    void addMaskProduct(long[] mask, long[] bodies, int to) {
        long topBits = 0x8000_0000_8000_0000L;
        long[] offset = mask.clone();
        for (int at = 0; at < offset.length; at += 2) {
            Words.add(offset, at, topBits, topBits);
        }
        int[] limbs = new int[N];
        long[] products = new long[N];
        for (int shift = 0; shift < 128; shift += Integer.SIZE) {
            for (int p = 0; p < K; p++) {
                for (int j = 0; j < N; j++) {
                    limbs[j] = (int) (offset[2 * (p * N + j) + shift / Long.SIZE] >>> shift) ^ Integer.MIN_VALUE;
                }
                polynomials[p].multiply(limbs, products);
                for (int j = 0; j < N; j++) {
                    Words.addShifted(bodies, to + 2 * j, products[j], shift);
                }
            }
        }
    }

    @Override
    public String toString() {
        return "SquashSecret";
    }
}
