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

    /** The bits that the short form keeps of a mask's word, and of a body's. The secret does not amplify the body's error. */
    public static final int SHORT_MASK_BITS = 11, SHORT_BODY_BITS = 7;

    public static final int SHORT_BYTES = N * (SHORT_MASK_BITS + SHORT_BODY_BITS) / Byte.SIZE;

    private final int[] words;
    private final boolean isShort;

    private Total(int[] words, boolean isShort) {
        this.words = words;
        this.isShort = isShort;
    }

    /** The same total, to be stored in the short form. That is more noise, which the gate must have allowed for. */
    public Total shortened() {
        return new Total(words, true);
    }

    private static int storedBits(int word, boolean isShort) {
        return !isShort ? STORED_BITS : word < N ? SHORT_MASK_BITS : SHORT_BODY_BITS;
    }

    /** A copy of total number {@code index} among those that fill an array. */
    public static Total of(int[] totals, int index) {
        int[] words = new int[WORDS];
        System.arraycopy(totals, Math.multiplyExact(index, WORDS), words, 0, WORDS);
        return new Total(words, false);
    }

    /** A total from either stored form. */
    public static Total fromBytes(byte[] stored) {
        boolean isShort = stored.length == SHORT_BYTES;
        if (stored.length != STORED_BYTES && !isShort) {
            throw new IllegalArgumentException("a stored total has " + STORED_BYTES + " bytes, not " + stored.length);
        }
        int[] words = new int[WORDS];
        for (int i = 0, at = 0, held = 0, bits = 0; i < WORDS; i++) {
            int width = storedBits(i, isShort);
            for (; bits < width; bits += Byte.SIZE) held |= Byte.toUnsignedInt(stored[at++]) << bits;
            words[i] = held << (Integer.SIZE - width);
            held >>>= width;
            bits -= width;
        }
        return new Total(words, isShort);
    }

    /** The stored form. */
    public byte[] toBytes() {
        byte[] stored = new byte[isShort ? SHORT_BYTES : STORED_BYTES];
        for (int i = 0, at = 0, held = 0, bits = 0; i < WORDS; i++) {
            int width = storedBits(i, isShort), dropped = Integer.SIZE - width;
            held |= (words[i] + (1 << (dropped - 1))) >>> dropped << bits;
            for (bits += width; bits >= Byte.SIZE; bits -= Byte.SIZE, held >>>= Byte.SIZE) {
                stored[at++] = (byte) held;
            }
        }
        return stored;
    }

    /** The total of both totals' rows. */
    public Total plus(Total other) {
        int[] sum = new int[WORDS];
        for (int i = 0; i < WORDS; i++) sum[i] = words[i] + other.words[i];
        return new Total(sum, false);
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
