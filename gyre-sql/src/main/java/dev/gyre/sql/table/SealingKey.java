package dev.gyre.sql.table;

import dev.gyre.ClientKey;
import dev.gyre.spi.Keys;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-256-GCM under a key derived from the client's. Sealed bytes are a random 12-byte nonce, the text and the tag. */
public final class SealingKey {
    private static final int NONCE_BYTES = 12, TAG_BYTES = 16;

    /** How much longer bytes are when they are sealed. */
    public static final int OVERHEAD = NONCE_BYTES + TAG_BYTES;

    private static final SecureRandom NONCES = new SecureRandom();

    private final SecretKeySpec secret;

    /** The label says what it seals, and never changes. */
    public SealingKey(ClientKey key, String label) {
        secret = new SecretKeySpec(Keys.derive(key, label), "AES");
    }

    /** Seals bytes. The context is authenticated, and not stored. */
    public byte[] seal(byte[] plain, byte[] context) {
        byte[] nonce = new byte[NONCE_BYTES];
        NONCES.nextBytes(nonce);
        byte[] sealed = Arrays.copyOf(nonce, plain.length + OVERHEAD);
        try {
            cipher(Cipher.ENCRYPT_MODE, sealed, context).doFinal(plain, 0, plain.length, sealed, NONCE_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
        return sealed;
    }

    /** Empty if the bytes were altered, or sealed with another key or context. */
    public Optional<byte[]> open(byte[] sealed, byte[] context) {
        try {
            return Optional.of(cipher(Cipher.DECRYPT_MODE, sealed, context)
                    .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
        } catch (AEADBadTagException _) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
    }

    private Cipher cipher(int mode, byte[] sealed, byte[] context) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, secret, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, sealed, 0, NONCE_BYTES));
        cipher.updateAAD(context);
        return cipher;
    }
}
