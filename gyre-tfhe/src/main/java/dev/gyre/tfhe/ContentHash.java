package dev.gyre.tfhe;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** SHA-256 of a key's kind, parameters and material. Equal hashes mean interchangeable keys. */
public record ContentHash(String hex) {
    private static final int CHUNK = 1 << 14;

    /** The hash of a key whose parameters, beyond the shape of its rows, are {@code numbers}. */
    public static ContentHash of(String kind, SeededRows rows, long... numbers) {
        GlweShape shape = rows.shape();
        return of(kind + "/" + shape.k() + "x" + shape.polynomialSize(), rows.seed(), rows.bodies(), numbers);
    }

    /** The same, for bodies of any width. */
    public static ContentHash of(String kind, MaskSeed seed, MemorySegment bodies, long... numbers) {
        MessageDigest digest = sha256();
        digest.update((kind + '\0').getBytes(StandardCharsets.UTF_8));
        ByteBuffer header = ByteBuffer.allocate(Long.BYTES * (numbers.length + 1));
        header.asLongBuffer().put(numbers.length).put(numbers);
        digest.update(header);
        digest.update(seed.encoded());
        byte[] chunk = new byte[CHUNK];
        for (long at = 0; at < bodies.byteSize(); at += CHUNK) {
            int length = (int) Math.min(CHUNK, bodies.byteSize() - at);
            MemorySegment.copy(bodies, ValueLayout.JAVA_BYTE, at, chunk, 0, length);
            digest.update(chunk, 0, length);
        }
        return new ContentHash(HexFormat.of().formatHex(digest.digest()));
    }

    public byte[] bytes() {
        return HexFormat.of().parseHex(hex);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("this JVM does not provide SHA-256", e);
        }
    }
}
