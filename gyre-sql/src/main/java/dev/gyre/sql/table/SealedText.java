package dev.gyre.sql.table;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * One row's text, padded to its type's length and sealed with AES-GCM under a random key of that row's own. The key is
 * encrypted like any number. So any key can write such text, and a row that a filter blanks stays sealed.
 *
 * <p>Stored, in Base64: a random nonce, the sealed bytes and the tag. Inside is a 16-bit length, the UTF-8, and zeros.
 */
public final class SealedText {
    static final int KEY_BITS = 128;

    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final SecureRandom RANDOM = new SecureRandom();

    private SealedText() {}

    /** How many bytes the Base64 of any text of this type stands for. */
    public static int bytes(ColumnType.Varchar type) {
        return NONCE_BYTES + Short.BYTES + type.bytes() + TAG_BITS / Byte.SIZE;
    }

    static BigInteger newKey() {
        return new BigInteger(KEY_BITS, RANDOM);
    }

    static String seal(String text, ColumnType.Varchar type, BigInteger key) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        ByteBuffer plain = ByteBuffer.allocate(Short.BYTES + type.bytes())
                .putShort((short) bytes.length)
                .put(bytes);
        byte[] nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        byte[] sealed = Arrays.copyOf(nonce, bytes(type));
        try {
            cipher(Cipher.ENCRYPT_MODE, key, sealed).doFinal(plain.array(), 0, plain.capacity(), sealed, NONCE_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
        return Base64.getEncoder().encodeToString(sealed);
    }

    public static String open(String stored, BigInteger key) {
        try {
            byte[] sealed = Base64.getDecoder().decode(stored);
            ByteBuffer plain = ByteBuffer.wrap(
                    cipher(Cipher.DECRYPT_MODE, key, sealed).doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
            return new String(plain.array(), Short.BYTES, plain.getShort(), StandardCharsets.UTF_8);
        } catch (GeneralSecurityException | RuntimeException e) {
            throw new GyreException(ErrorCode.DAMAGED_FILE, "a row's sealed text does not open: it was altered");
        }
    }

    private static Cipher cipher(int mode, BigInteger key, byte[] sealed) throws GeneralSecurityException {
        byte[] secret = ByteBuffer.allocate(KEY_BITS / Byte.SIZE)
                .putLong(key.shiftRight(Long.SIZE).longValue())
                .putLong(key.longValue())
                .array();
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(secret, "AES"), new GCMParameterSpec(TAG_BITS, sealed, 0, NONCE_BYTES));
        return cipher;
    }
}
