package dev.gyre.tfhe.pack;

import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.TUniform;
import java.util.Objects;

/**
 * Up to 256 blocks as one GLWE ciphertext under the packing secret, rounded to 12 bits a coefficient. Coefficient h of
 * its plaintext is the value of block h, at most 3, at a scale of 2^61. A full pack takes 7.5 bytes a block.
 *
 * <p>The constants are TFHE-rs 1.7's {@code COMP_PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128}, which its multi-bit set
 * shares.
 */
public final class Pack {
    public static final GlweShape SHAPE = new GlweShape(4, 256);
    public static final TUniform NOISE = new TUniform(43);
    public static final Decomposition DECOMPOSITION = new Decomposition(4, 3);

    /** The most blocks in a pack. */
    public static final int CAPACITY = SHAPE.polynomialSize();

    public static final int STORED_BITS = 12;

    /** A block is shifted up by its two empty carry bits, which leaves that much more room for noise. */
    public static final int SHIFT = 2;

    private final int count;

    /** The mask and the first {@code count} coefficients of the body, as one bit string, lowest bit first. */
    private final byte[] bits;

    /** A pack from its stored form. Takes over the array. */
    public Pack(int count, byte[] bits) {
        if (count < 1 || count > CAPACITY || bits.length != storedBytes(count)) {
            throw new IllegalArgumentException(bits.length + " bytes are not a pack of " + count + " blocks");
        }
        this.count = count;
        this.bits = bits;
    }

    /** Rounds the GLWE at {@code glwe[offset]}, whose words are the top halves of 64-bit ones. */
    static Pack round(int count, int[] glwe, int offset) {
        byte[] bits = new byte[storedBytes(count)];
        for (int i = 0; i < SHAPE.maskWords() + count; i++) {
            int rounded = (glwe[offset + i] + (1 << (31 - STORED_BITS))) >>> (32 - STORED_BITS);
            int at = i * STORED_BITS;
            bits[at / 8] |= (byte) (rounded << (at % 8));
            bits[at / 8 + 1] |= (byte) (rounded >> (8 - at % 8));
        }
        return new Pack(count, bits);
    }

    public static int storedBytes(int count) {
        return Math.ceilDiv((SHAPE.maskWords() + count) * STORED_BITS, 8);
    }

    public int count() {
        return count;
    }

    /** The stored form. */
    public byte[] bytes() {
        return bits.clone();
    }

    /** The GLWE, as the top halves of its words. The body is zero past the last block. */
    int[] glwe() {
        int[] glwe = new int[SHAPE.words()];
        for (int i = 0; i < SHAPE.maskWords() + count; i++) {
            int at = i * STORED_BITS;
            int window = (bits[at / 8] & 0xFF) | (bits[at / 8 + 1] & 0xFF) << 8;
            glwe[i] = (window >> (at % 8)) << (32 - STORED_BITS);
        }
        return glwe;
    }

    /** Writes blocks [first, first + blocks) as LWE ciphertexts under the packing secret, from {@code lwes[offset]}. */
    public void extract(int first, int blocks, int[] lwes, int offset) {
        Objects.checkFromIndexSize(first, blocks, count);
        int[] glwe = glwe();
        int at = offset;
        for (int h = first; h < first + blocks; h++) {
            for (int start = 0; start < SHAPE.maskWords(); start += CAPACITY) {
                for (int j = 0; j < CAPACITY; j++) {
                    lwes[at++] = j <= h ? glwe[start + h - j] : -glwe[start + CAPACITY + h - j];
                }
            }
            lwes[at++] = glwe[SHAPE.maskWords() + h];
        }
    }
}
