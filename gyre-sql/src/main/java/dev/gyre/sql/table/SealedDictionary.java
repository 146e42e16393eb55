package dev.gyre.sql.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.spi.Keys;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A dictionary's words under AES-256-GCM, with a key derived from the client's. The server can carry it into a result,
 * and learns only its padded size and its padded length. Two are equal only if one is a copy of the other.
 *
 * <p>Stored: the size, then a random 12-byte nonce, the sealed bytes and the tag. The size is authenticated too. Inside
 * is each word's length and UTF-8, and then zeros.
 */
public final class SealedDictionary {
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;

    private static final SecureRandom NONCES = new SecureRandom();

    private final int size;
    private final byte[] sealed;

    private SealedDictionary(int size, byte[] sealed) {
        this.size = size;
        this.sealed = sealed;
    }

    /** Pads the words to {@code length} bytes, which must hold them. */
    static SealedDictionary seal(Dictionary dictionary, int length, ClientKey key) {
        ByteBuffer plain = ByteBuffer.allocate(length);
        for (String word : dictionary.words()) {
            byte[] bytes = word.getBytes(UTF_8);
            plain.putInt(bytes.length).put(bytes);
        }

        byte[] nonce = new byte[NONCE_BYTES];
        NONCES.nextBytes(nonce);
        byte[] sealed = Arrays.copyOf(nonce, NONCE_BYTES + plain.capacity() + TAG_BYTES);
        try {
            cipher(Cipher.ENCRYPT_MODE, key, sealed, dictionary.size())
                    .doFinal(plain.array(), 0, plain.capacity(), sealed, NONCE_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
        return new SealedDictionary(dictionary.size(), sealed);
    }

    /** The number of entries, padding included. */
    public int size() {
        return size;
    }

    /** The length of the words, padding included. */
    public int paddedBytes() {
        return sealed.length - NONCE_BYTES - TAG_BYTES;
    }

    public Dictionary open(ClientKey key) {
        ByteBuffer plain;
        try {
            plain = ByteBuffer.wrap(cipher(Cipher.DECRYPT_MODE, key, sealed, size)
                    .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
        } catch (AEADBadTagException e) {
            throw new GyreException("a text dictionary does not open: it was altered, or sealed with another key", e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM is not available", e);
        }
        // The tag held, so these are the bytes that seal wrote. No word is empty.
        List<String> words = new ArrayList<>();
        for (int length; plain.remaining() >= Integer.BYTES && (length = plain.getInt()) > 0; ) {
            byte[] word = new byte[length];
            plain.get(word);
            words.add(new String(word, UTF_8));
        }
        return new Dictionary(words, size);
    }

    public void write(SectionWriter out) throws IOException {
        out.writeInt(size);
        out.writeBytes(sealed);
    }

    public static SealedDictionary read(SectionReader in) throws IOException {
        int size = in.readInt("a dictionary's size", 2, Limits.DICTIONARY_WORDS);
        byte[] sealed = in.readBytes("a sealed dictionary", NONCE_BYTES + Limits.DICTIONARY_BYTES + TAG_BYTES);
        if (Integer.bitCount(size) != 1 || sealed.length < NONCE_BYTES + TAG_BYTES) {
            throw in.damaged("a dictionary has an impossible size");
        }
        return new SealedDictionary(size, sealed);
    }

    private static Cipher cipher(int mode, ClientKey key, byte[] sealed, int size) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        byte[] secret = Keys.derive(key, "text dictionary");
        cipher.init(
                mode,
                new SecretKeySpec(secret, "AES"),
                new GCMParameterSpec(TAG_BYTES * Byte.SIZE, sealed, 0, NONCE_BYTES));
        cipher.updateAAD(ByteBuffer.allocate(Integer.BYTES).putInt(size).array());
        return cipher;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof SealedDictionary that && size == that.size && Arrays.equals(sealed, that.sealed);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(Arrays.copyOf(sealed, NONCE_BYTES));
    }
}
