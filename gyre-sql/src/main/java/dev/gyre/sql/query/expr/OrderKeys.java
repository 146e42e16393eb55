package dev.gyre.sql.query.expr;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Text that sorts as a value does. No key begins another of its type, so several in a row sort as their values do in turn. */
public final class OrderKeys {
    /** Sorts before every value's key. */
    public static final String FIRST = "!";

    /** Sorts after every value's key. */
    public static final String LAST = "~";

    /** Is in no key, and so can part keys from a text that follows them. */
    public static final String END = " ";

    private OrderKeys() {}

    static String of(Object value, boolean descending) {
        byte[] bytes = value instanceof String text ? of(text) : of(Values.number(value));
        for (int i = 0; descending && i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        return HexFormat.of().formatHex(bytes);
    }

    /** What follows the keys. */
    static String after(String keyed) {
        return keyed.substring(keyed.indexOf(END) + 1);
    }

    /** UTF-8 sorts by code point and has no byte 255, so adding one to each frees zero to end the text. */
    private static byte[] of(String text) {
        byte[] plain = text.getBytes(StandardCharsets.UTF_8), bytes = new byte[plain.length + 1];
        for (int i = 0; i < plain.length; i++) {
            bytes[i] = (byte) (plain[i] + 1);
        }
        return bytes;
    }

    /** The length, with the number's sign and then made unsigned, and the two's complement. */
    private static byte[] of(BigInteger number) {
        byte[] digits = number.toByteArray();
        return ByteBuffer.allocate(Integer.BYTES + digits.length)
                .putInt(Integer.MIN_VALUE + (number.signum() < 0 ? -digits.length : digits.length))
                .put(digits)
                .array();
    }
}
