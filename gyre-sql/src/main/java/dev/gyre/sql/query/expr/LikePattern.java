package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** A pattern of {@code LIKE}. Matching takes at most the text's length times the pattern's. */
public final class LikePattern {
    private static final int ANY_ONE = -1;
    private static final int ANY_RUN = -2;

    private final int[] items;

    private LikePattern(int[] items) {
        this.items = items;
    }

    /** Reads a pattern. The escape is one character, or none. */
    public static LikePattern of(String pattern, String escape) {
        if (Texts.length(escape) > 1) {
            throw new GyreException(ErrorCode.INVALID_VALUE, "the ESCAPE of LIKE must be one character, or none");
        }
        int[] points = pattern.codePoints().toArray();
        IntStream.Builder items = IntStream.builder();
        boolean escaped = false;
        for (int point : points) {
            if (!escaped && escape.indexOf(point) >= 0) {
                escaped = true;
            } else {
                items.add(escaped ? point : point == '_' ? ANY_ONE : point == '%' ? ANY_RUN : point);
                escaped = false;
            }
        }
        if (escaped) {
            throw new GyreException(
                    ErrorCode.INVALID_VALUE, "a pattern of LIKE must not end with its escape character");
        }
        return new LikePattern(items.build().toArray());
    }

    /** The one text that it matches, if it has no wildcard. */
    public Optional<String> literal() {
        return Arrays.stream(items).allMatch(item -> item >= 0)
                ? Optional.of(new String(items, 0, items.length))
                : Optional.empty();
    }

    /** Only the last % that was met ever needs to take more, so nothing before it is tried again. */
    boolean matches(String text) {
        int[] points = text.codePoints().toArray();
        int item = 0;
        int afterRun = -1;
        int runEnd = 0;
        int at = 0;
        for (long steps = 0; at < points.length; Builtin.checkSearch(++steps)) {
            if (item < items.length && items[item] == ANY_RUN) {
                afterRun = ++item;
                runEnd = at;
            } else if (item < items.length && (items[item] == ANY_ONE || items[item] == points[at])) {
                item++;
                at++;
            } else if (afterRun < 0) {
                return false;
            } else {
                item = afterRun;
                at = ++runEnd;
            }
        }
        return Arrays.stream(items, item, items.length).allMatch(rest -> rest == ANY_RUN);
    }
}
