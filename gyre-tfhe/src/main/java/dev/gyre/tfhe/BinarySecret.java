package dev.gyre.tfhe;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Objects;

/**
 * An immutable secret of uniform bits: an LWE key, or the polynomials of a GLWE key end to end. No
 * branch or address depends on a bit.
 */
public final class BinarySecret {
    /** 0 for a clear bit and -1 for a set one, so that a product is an AND. */
    private final long[] selectors;

    private BinarySecret(long[] selectors) {
        this.selectors = selectors;
    }

    public static BinarySecret generate(int length, SecretRandom random) {
        return unpack(random.stream().nextBytes(Math.ceilDiv(length, 8)), length);
    }

    /** The secret with these bits, one a word. */
    public static BinarySecret of(long[] bits) {
        if (Arrays.stream(bits).reduce(0, (a, b) -> a | b) >>> 1 != 0) {
            throw new IllegalArgumentException("a secret key holds something other than bits");
        }
        return new BinarySecret(Arrays.stream(bits).map(bit -> -bit).toArray());
    }

    /** The inverse of {@link #revealPacked}. */
    public static BinarySecret unpack(byte[] packed, int length) {
        if (length < 1 || packed.length != Math.ceilDiv(length, 8)) {
            throw new IllegalArgumentException(packed.length + " bytes are not a secret key of " + length + " bits");
        }
        long[] selectors = new long[length];
        Arrays.setAll(selectors, i -> -((packed[i / 8] >> (i % 8)) & 1));
        return new BinarySecret(selectors);
    }

    /** The secret itself, eight bits a byte, lowest first. */
    public byte[] revealPacked() {
        byte[] packed = new byte[Math.ceilDiv(length(), 8)];
        for (int i = 0; i < length(); i++) {
            packed[i / 8] |= (byte) (bit(i) << (i % 8));
        }
        return packed;
    }

    public int length() {
        return selectors.length;
    }

    /** One bit of the secret itself. */
    public long bit(int index) {
        return -selectors[index];
    }

    /** The inner product with the mask that starts at {@code offset}. */
    public long dot(long[] mask, int offset) {
        long sum = 0;
        for (int i = 0; i < selectors.length; i++) {
            sum += mask[offset + i] & selectors[i];
        }
        return sum;
    }

    /** Plaintext plus noise of the LWE ciphertext (mask, then body) that starts at {@code offset}. */
    public long phase(long[] words, int offset) {
        return words[offset + length()] - dot(words, offset);
    }

    /** The same, for a segment; {@code offset} counts words. */
    public long phase(MemorySegment words, long offset) {
        Objects.checkFromIndexSize(offset, length() + 1L, words.byteSize() / Long.BYTES);
        MemorySegment lwe = words.asSlice(offset * Long.BYTES);
        long phase = lwe.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, length());
        for (int i = 0; i < selectors.length; i++) {
            phase -= lwe.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, i) & selectors[i];
        }
        return phase;
    }

    @Override
    public String toString() {
        return "BinarySecret[" + length() + " bits]";
    }
}
