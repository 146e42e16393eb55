package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.Arrays;

/**
 * The encrypted sum of some rows' values: a mask and a body, of N words of 32 bits each. It is immutable.
 *
 * <p>Its stored form is the top {@link #STORED_BITS} bits of each word, rounded, packed from the lowest bit of the first
 * byte on. The rounding is noise, so add totals before storing them and not after.
 */
public final class Total {
    public static final int WORDS = 2 * N;
    public static final int STORED_BITS = 14;
    public static final int STORED_BYTES = WORDS * STORED_BITS / Byte.SIZE;

    private static final int DROPPED = Integer.SIZE - STORED_BITS;

    private final int[] words;

    private Total(int[] words) {
        this.words = words;
    }

    /** A copy of total number {@code index} among those that fill an array. */
    public static Total of(int[] totals, int index) {
        int[] words = new int[WORDS];
        System.arraycopy(totals, Math.multiplyExact(index, WORDS), words, 0, WORDS);
        return new Total(words);
    }

    /** A total from its stored form. */
    public static Total fromBytes(byte[] stored) {
        if (stored.length != STORED_BYTES) {
            throw new IllegalArgumentException("a stored total has " + STORED_BYTES + " bytes, not " + stored.length);
        }
        int[] words = new int[WORDS];
        for (int i = 0, at = 0, held = 0, bits = 0; i < WORDS; i++, held >>>= STORED_BITS, bits -= STORED_BITS) {
            for (; bits < STORED_BITS; bits += Byte.SIZE) held |= Byte.toUnsignedInt(stored[at++]) << bits;
            words[i] = held << DROPPED;
        }
        return new Total(words);
    }

    /** The stored form. */
    public byte[] toBytes() {
        byte[] stored = new byte[STORED_BYTES];
        for (int i = 0, at = 0, held = 0, bits = 0; i < WORDS; i++) {
            held |= (words[i] + (1 << (DROPPED - 1))) >>> DROPPED << bits;
            for (bits += STORED_BITS; bits >= Byte.SIZE; bits -= Byte.SIZE, held >>>= Byte.SIZE) {
                stored[at++] = (byte) held;
            }
        }
        return stored;
    }

    /** The total of both totals' rows. */
    public Total plus(Total other) {
        int[] sum = new int[WORDS];
        for (int i = 0; i < WORDS; i++) sum[i] = words[i] + other.words[i];
        return new Total(sum);
    }

    /** The mask, then the body. */
    public int[] words() {
        return words.clone();
    }

    public int[] mask() {
        return Arrays.copyOf(words, N);
    }

    /** The body, which is also the phase of a simulated total. */
    public int[] body() {
        return Arrays.copyOfRange(words, N, WORDS);
    }
}
