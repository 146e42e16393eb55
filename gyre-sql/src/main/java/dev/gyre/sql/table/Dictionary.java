package dev.gyre.sql.table;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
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

    /** In a tight dictionary, words of up to 60 bytes leave no trace in the length. */
    private static final int TIGHT_BYTES_AN_ENTRY = 64;

    private final List<String> words;
    private final int size;
    private final boolean tight;

    /**
     * A dictionary of these words, with a power of two of entries and at least {@code minimumSize}. A table pads it to
     * all that its column's type holds, so that no size depends on a word.
     */
    public Dictionary(Collection<String> words, int minimumSize) {
        this(words, minimumSize, false);
    }

    private Dictionary(Collection<String> words, int minimumSize, boolean tight) {
        this.words = words.stream().distinct().sorted(ORDER).toList();
        this.tight = tight;
        int needed = Math.max(2, Math.max(this.words.size(), minimumSize));
        if (needed > Limits.DICTIONARY_WORDS) {
            throw new IllegalArgumentException("a dictionary holds at most " + Limits.DICTIONARY_WORDS + " words");
        }
        this.size = Integer.highestOneBit(needed - 1) << 1;
    }

    /** A dictionary that is padded only to powers of two, and so shows about how many and how long its words are. */
    public static Dictionary tight(Collection<String> words) {
        return new Dictionary(words, 0, true);
    }

    /** The bytes that a word takes in a dictionary: its length and its UTF-8. */
    static int bytes(String word) {
        return Integer.BYTES + word.getBytes(StandardCharsets.UTF_8).length;
    }

    /** This dictionary with the entries that it has in a column of a type. */
    Dictionary paddedFor(ColumnType.Text type) {
        return tight ? this : new Dictionary(words, type.capacity());
    }

    /** The bytes that the words are padded to in a column, and at least {@code least}. Refuses words that need more. */
    int paddedBytes(Column column, int least) {
        ColumnType.Text type = (ColumnType.Text) column.type();
        long needed = words.stream().mapToLong(Dictionary::bytes).sum();
        int room = Math.max(least, tight ? size * TIGHT_BYTES_AN_ENTRY : type.room());
        while (tight && room < Math.min(needed, Limits.DICTIONARY_BYTES)) {
            room *= 2;
        }
        if (needed <= room) {
            return room;
        }
        String reason = "the distinct values of column " + column.name() + " take " + needed + " bytes, and " + type
                + " has room for " + room + ", whatever they are, so that no size shows their lengths";
        for (int bits = type.bits() + 2; bits <= Limits.CODE_BITS; bits += 2) {
            ColumnType.Text wider = new ColumnType.Text(bits);
            if (needed <= wider.room()) {
                throw new GyreException(
                        ErrorCode.LIMIT_EXCEEDED,
                        reason,
                        Remedy.of(
                                "encrypt all the rows with more room",
                                Remedy.Setting.TYPE,
                                column.name() + "=" + wider));
            }
        }
        throw new GyreException(
                ErrorCode.LIMIT_EXCEEDED,
                reason + ". Split the file",
                Remedy.of("leave the column out", Remedy.Setting.COLUMNS));
    }

    /** The form in which text is stored and compared: Unicode's composed one (NFC). */
    public static String normalize(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC);
    }

    /** The first 128 bits of the SHA-256 of the normalized text in UTF-8, as an unsigned number. */
    public static BigInteger hash(String text) {
        byte[] digest = sha256().digest(normalize(text).getBytes(StandardCharsets.UTF_8));
        return new BigInteger(1, Arrays.copyOf(digest, HASH_BITS / Byte.SIZE));
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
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
