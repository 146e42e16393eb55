package dev.gyre.tfhe.share;

import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.f128.Words;
import java.lang.foreign.MemorySegment;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** One of the pieces that add up to a secret, with the key of the noise that hides it. */
public final class SecretPiece {
    public static final int KEY_BYTES = 32;

    /** The noise is uniform from -2^116 to just under 2^116. */
    public static final int NOISE_BITS = 116;

    private final long[] words;
    private final byte[] key;

    /** Takes over the arrays. Each of the piece's words is two longs, the low one first. */
    public SecretPiece(long[] words, byte[] key) {
        this.words = words;
        this.key = key;
    }

    /** The SHA-256 of a 128-bit ciphertext's whole mask. */
    public static byte[] maskHash(long[] ciphertext) {
        byte[] mask = new byte[(ciphertext.length - 2) * Long.BYTES];
        MemorySegment.copy(MemorySegment.ofArray(ciphertext), 0, MemorySegment.ofArray(mask), 0, mask.length);
        try {
            return MessageDigest.getInstance("SHA-256").digest(mask);
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    /**
     * The inner product of a ciphertext's mask with this piece, plus noise. The noise is a function of the mask, so
     * asking again tells nothing new, and no two masks share it.
     *
     * @param maskHash the ciphertext's {@link #maskHash}
     */
    public Bits128 flooded(long[] ciphertext, byte[] maskHash) {
        if (ciphertext.length != words.length + 2) {
            throw new IllegalArgumentException(ciphertext.length + " longs are not a ciphertext under this secret");
        }
        Bits128 random = Bits128.of(prf(maskHash), 0);
        long[] sum = {random.low(), random.high() >> (127 - NOISE_BITS)};
        for (int at = 0; at < words.length; at += 2) {
            long a = ciphertext[at], s = words[at];
            Words.add(sum, 0, a * s, Math.unsignedMultiplyHigh(a, s) + a * words[at + 1] + ciphertext[at + 1] * s);
        }
        return new Bits128(sum[0], sum[1]);
    }

    /** The secret words, to be stored. */
    public long[] revealWords() {
        return words.clone();
    }

    /** The secret key of the noise, to be stored. */
    public byte[] revealKey() {
        return key.clone();
    }

    private byte[] prf(byte[] input) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac.doFinal(input);
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has HMAC-SHA-256", e);
        }
    }

    @Override
    public String toString() {
        return "SecretPiece";
    }
}
