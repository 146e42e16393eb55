package dev.gyre.sql.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A dictionary's words under AES-256-GCM, with a key derived from the client's. The server can carry it into a result,
 * and learns only its padded size and its padded length. Two are equal only if one is a copy of the other.
 *
 * <p>Stored: the size, then a random 12-byte nonce, the sealed bytes and the tag. The size is authenticated too. Inside
 * is each word's length and UTF-8, and then zeros.
 */
public final class SealedDictionary {
    private static final String LABEL = "text dictionary";
    /** In place of the length of the empty word, since a length of 0 starts the padding. */
    private static final int EMPTY_WORD = -1;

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
            plain.putInt(bytes.length == 0 ? EMPTY_WORD : bytes.length).put(bytes);
        }

        return new SealedDictionary(
                dictionary.size(), new SealingKey(key, LABEL).seal(plain.array(), context(dictionary.size())));
    }

    /** The number of entries, padding included. */
    public int size() {
        return size;
    }

    /** The length of the words, padding included. */
    public int paddedBytes() {
        return sealed.length - SealingKey.OVERHEAD;
    }

    public Dictionary open(ClientKey key) {
        ByteBuffer plain = ByteBuffer.wrap(new SealingKey(key, LABEL)
                .open(sealed, context(size))
                .orElseThrow(() -> new GyreException(
                        "a text dictionary does not open: it was altered, or sealed with another key")));
        // The tag held, so these are the bytes that seal wrote.
        List<String> words = new ArrayList<>();
        for (int length; plain.remaining() >= Integer.BYTES && (length = plain.getInt()) != 0; ) {
            byte[] word = new byte[length == EMPTY_WORD ? 0 : length];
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
        byte[] sealed = in.readBytes("a sealed dictionary", SealingKey.OVERHEAD + Limits.DICTIONARY_BYTES);
        if (Integer.bitCount(size) != 1 || sealed.length < SealingKey.OVERHEAD) {
            throw in.damaged("a dictionary has an impossible size");
        }
        return new SealedDictionary(size, sealed);
    }

    /** Feeds all of it to a digest. */
    public void addTo(MessageDigest digest) {
        digest.update(context(size));
        digest.update(context(sealed.length));
        digest.update(sealed);
    }

    private static byte[] context(int size) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(size).array();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof SealedDictionary that && size == that.size && Arrays.equals(sealed, that.sealed);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(Arrays.copyOf(sealed, SealingKey.OVERHEAD));
    }
}
