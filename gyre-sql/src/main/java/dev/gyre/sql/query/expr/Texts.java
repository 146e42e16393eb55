package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Functions of text, which count code points, as PostgreSQL's do. */
final class Texts {
    private Texts() {}

    static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    static String character(long point) {
        if (point <= 0 || point > Character.MAX_CODE_POINT || Character.getType((int) point) == Character.SURROGATE) {
            throw new GyreException(ErrorCode.INVALID_VALUE, "CHR met a number that is no character's");
        }
        return Character.toString((int) point);
    }

    static String map(String text, IntUnaryOperator each) {
        int[] points = text.codePoints().map(each).toArray();
        return new String(points, 0, points.length);
    }

    /** Each character that is in {@code from} becomes the one at its place in {@code to}, or is dropped if there is none. */
    static String translate(String text, String from, String to) {
        return text.codePoints()
                .mapToObj(Character::toString)
                .map(each -> {
                    int place = position(from, each);
                    return place == 0 ? each : slice(to, place - 1, place);
                })
                .collect(Collectors.joining());
    }

    static String capitalize(String text) {
        int[] points = text.codePoints().toArray();
        for (int i = 0; i < points.length; i++) {
            points[i] = i > 0 && Character.isLetterOrDigit(points[i - 1])
                    ? Character.toLowerCase(points[i])
                    : Character.toUpperCase(points[i]);
        }
        return new String(points, 0, points.length);
    }

    /** The characters from one place, counted from 0, up to another. Either may lie outside the text. */
    static String slice(String text, long from, long end) {
        int length = length(text);
        int first = Math.clamp(from, 0, length);
        return text.substring(
                text.offsetByCodePoints(0, first), text.offsetByCodePoints(0, Math.clamp(end, first, length)));
    }

    static String trim(String text, String characters, boolean leading, boolean trailing) {
        int[] points = text.codePoints().toArray();
        int from = 0;
        int end = points.length;
        while (leading && from < end && characters.indexOf(points[from]) >= 0) {
            from++;
        }
        while (trailing && from < end && characters.indexOf(points[end - 1]) >= 0) {
            end--;
        }
        return new String(points, from, end - from);
    }

    static String pad(String text, long length, String fill, boolean left) {
        long missing = length - length(text);
        if (missing <= 0 || fill.isEmpty()) {
            return slice(text, 0, length);
        }
        String padding = slice(repeat(fill, Math.ceilDiv(missing, length(fill))), 0, missing);
        return left ? padding + text : text + padding;
    }

    static String repeat(String text, long times) {
        int count = Math.clamp(times, 0, Builtin.MAX_TEXT + 1);
        Builtin.checkLength((long) count * text.length());
        return text.repeat(count);
    }

    /** Counted from 1, or 0 if it is not there. */
    static int position(String text, String part) {
        int index = text.indexOf(part);
        return index < 0 ? 0 : text.codePointCount(0, index) + 1;
    }

    static List<String> split(String text, String separator) {
        return separator.isEmpty() ? List.of(text) : List.of(text.split(Pattern.quote(separator), -1));
    }

    static String join(List<String> parts, String separator) {
        Builtin.checkLength((parts.size() - 1L) * separator.length());
        return String.join(separator, parts);
    }

    /** Counted from 1, or from -1 at the end. */
    static String part(String text, String separator, long place) {
        List<String> parts = split(text, separator);
        long index = place < 0 ? parts.size() + place : place - 1;
        return index >= 0 && index < parts.size() ? parts.get((int) index) : "";
    }

    /** So many of the bytes that a text in Base64 stands for, as an unsigned number. */
    static BigInteger fromBase64(String text, long from, long count) {
        try {
            return new BigInteger(1, Base64.getDecoder().decode(text), Math.toIntExact(from), Math.toIntExact(count));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException _) {
            throw Values.damaged("sealed text of the wrong form");
        }
    }

    /** A number's low bytes, the highest first, in Base64. */
    static String toBase64(BigInteger number, long count) {
        byte[] bytes = new byte[Math.clamp(count, 0, Values.MAX_BITS / Byte.SIZE)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = number.shiftRight(Byte.SIZE * (bytes.length - 1 - i)).byteValue();
        }
        return Base64.getEncoder().encodeToString(bytes);
    }
}
