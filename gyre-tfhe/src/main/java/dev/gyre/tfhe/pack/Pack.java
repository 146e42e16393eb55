package dev.gyre.tfhe.pack;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.TUniform;
import java.lang.foreign.MemorySegment;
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

    /** log2 of the scale of a packed value. */
    static final int DELTA_LOG = Encoding.DELTA_LOG + SHIFT;

    /** A packed block's value is below this. */
    static final int VALUES = Encoding.TABLE_SIZE >> SHIFT;

    /** The size of a block that has been extracted: its mask under the packing secret, then its body. */
    public static final int EXTRACTED_INTS = SHAPE.maskWords() + 1;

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

    /** The values of blocks with these phases, in [0, 8): the padding bit is included. */
    public static byte[] decode(long[] phases) {
        byte[] values = new byte[phases.length];
        for (int h = 0; h < values.length; h++) {
            values[h] = (byte) ((phases[h] + (1L << (DELTA_LOG - 1))) >>> DELTA_LOG);
        }
        return values;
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

    /**
     * A pack of blocks [first, first + blocks) alone. Dividing by X^first moves them to the front, exactly; the others
     * lose their bodies, and cannot be decrypted from it.
     */
    public Pack slice(int first, int blocks) {
        Objects.checkFromIndexSize(first, blocks, count);
        if (blocks == count) {
            return this;
        }
        int[] glwe = glwe();
        int[] turned = new int[glwe.length];
        for (int i = 0; i < turned.length; i++) {
            turned[i] = i % CAPACITY + first < CAPACITY ? glwe[i + first] : -glwe[i + first - CAPACITY];
        }
        return round(blocks, turned, 0);
    }

    /** Writes each block as an LWE ciphertext under the packing secret, at the start of {@code target}. */
    public void extract(MemorySegment target) {
        int[] glwe = glwe();
        // Block h's mask has A[h], A[h - 1] and so on, negacyclically: a window of A reversed, then its negation.
        int[] reversed = new int[2 * CAPACITY];
        for (int start = 0; start < SHAPE.maskWords(); start += CAPACITY) {
            for (int j = 0; j < CAPACITY; j++) {
                reversed[j] = glwe[start + CAPACITY - 1 - j];
                reversed[CAPACITY + j] = -reversed[j];
            }
            for (int h = 0; h < count; h++) {
                long at = ((long) h * EXTRACTED_INTS + start) * Integer.BYTES;
                MemorySegment.copy(reversed, CAPACITY - 1 - h, target, JAVA_INT_UNALIGNED, at, CAPACITY);
            }
        }
        for (int h = 0; h < count; h++) {
            target.setAtIndex(JAVA_INT_UNALIGNED, (h + 1L) * EXTRACTED_INTS - 1, glwe[SHAPE.maskWords() + h]);
        }
    }
}
