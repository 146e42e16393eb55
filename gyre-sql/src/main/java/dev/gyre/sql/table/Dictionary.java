package dev.gyre.sql.table;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The distinct values of one text column in one file, as their owner sees them. A value's code is
 * its rank by code point, so codes compare as the text does.
 *
 * <p>The server sees only {@link #size} encrypted {@linkplain #hash hashes}, entry i for code i.
 * Entries past the last word are padding: no row has their code, so they match no row.
 */
public final class Dictionary {
    /** The width of a hash. */
    public static final int HASH_BITS = 128;

    /** The order of text: by code point, which {@link String#compareTo} is not. */
    public static final Comparator<String> ORDER = Dictionary::compare;

    private final List<String> words;
    private final int size;

    /** A dictionary of these words, padded to a power of two and to at least {@code minimumSize}. */
    public Dictionary(Collection<String> words, int minimumSize) {
        this.words = words.stream().distinct().sorted(ORDER).toList();
        int needed = Math.max(2, Math.max(this.words.size(), minimumSize));
        if (needed > Limits.DICTIONARY_WORDS) {
            throw new IllegalArgumentException("a dictionary holds at most " + Limits.DICTIONARY_WORDS + " words");
        }
        this.size = Integer.highestOneBit(needed - 1) << 1;
    }

    /** The form in which text is stored and compared: Unicode's composed one (NFC). */
    public static String normalize(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC);
    }

    /** The first 128 bits of the SHA-256 of the normalized text in UTF-8, as an unsigned number. */
    public static BigInteger hash(String text) {
        try {
            byte[] digest =
                    MessageDigest.getInstance("SHA-256").digest(normalize(text).getBytes(StandardCharsets.UTF_8));
            return new BigInteger(1, Arrays.copyOf(digest, HASH_BITS / Byte.SIZE));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    /** The words, in the order of their codes. */
    public List<String> words() {
        return words;
    }

    /** The number of entries, padding included: a power of two, at least 2. */
    public int size() {
        return size;
    }

    /** A word's code, or a negative number if it is absent. */
    public int code(String word) {
        return Collections.binarySearch(words, word, ORDER);
    }

    /** The hash of every entry; padding is 0. */
    public List<BigInteger> hashes() {
        BigInteger[] hashes = new BigInteger[size];
        Arrays.setAll(hashes, code -> code < words.size() ? hash(words.get(code)) : BigInteger.ZERO);
        return List.of(hashes);
    }

    private static int compare(String a, String b) {
        int shared = Math.min(a.length(), b.length());
        for (int i = 0; i < shared; i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return Integer.compare(a.codePointAt(i), b.codePointAt(i));
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    @Override
    public String toString() {
        return "Dictionary[" + size + " entries]";
    }
}
