package dev.gyre.tfhe;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Writes the little CBOR that the published vectors use, and keeps only its checksum. */
final class CborDigest {
    private static final int UNSIGNED = 0;
    private static final int TEXT = 3;
    private static final int ARRAY = 4;
    private static final int MAP = 5;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    CborDigest map(int entries) {
        head(MAP, entries);
        return this;
    }

    CborDigest text(String text) {
        head(TEXT, text.length());
        bytes.writeBytes(text.getBytes(StandardCharsets.US_ASCII));
        return this;
    }

    CborDigest field(String name, long value) {
        text(name).head(UNSIGNED, value);
        return this;
    }

    CborDigest field(String name, long[] values) {
        text(name).head(ARRAY, values.length);
        for (long value : values) {
            head(UNSIGNED, value);
        }
        return this;
    }

    CborDigest modulus(long modulus) {
        return text("ciphertext_modulus").map(2).field("modulus", modulus).field("scalar_bits", 64);
    }

    /** The first 8 bytes of the SHA-256, in hexadecimal. */
    String checksum() {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(bytes.toByteArray());
            return HexFormat.of().formatHex(hash, 0, 8);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    private void head(int type, long value) {
        if (value >= 0 && value < 24) {
            bytes.write(type << 5 | (int) value);
            return;
        }
        int sizeLog = value >>> 8 == 0 ? 0 : value >>> 16 == 0 ? 1 : value >>> 32 == 0 ? 2 : 3;
        byte[] item = new byte[1 + (1 << sizeLog)];
        item[0] = (byte) (type << 5 | (24 + sizeLog));
        for (int i = 1; i < item.length; i++) {
            item[i] = (byte) (value >>> (8 * (item.length - 1 - i)));
        }
        bytes.writeBytes(item);
    }
}
