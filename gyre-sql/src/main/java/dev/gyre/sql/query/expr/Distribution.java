package dev.gyre.sql.query.expr;

import java.math.BigInteger;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Values in order, each with the number of rows that have it. Percentiles and lists are read from one. */
public final class Distribution {
    private final NavigableMap<Object, Long> counts = new TreeMap<>(Values::compare);

    /** One value that so many rows have. */
    public static Distribution of(Object value, BigInteger rows) {
        Distribution one = new Distribution();
        one.counts.put(value, Math.max(0, rows.longValue()));
        return one;
    }

    /** A distribution as it is, and any other value as that of one row. */
    static Distribution of(Object value) {
        return value instanceof Distribution many ? many : of(value, BigInteger.ONE);
    }

    /** Each value with its count. */
    public Map<Object, Long> counts() {
        return Collections.unmodifiableMap(counts);
    }

    /** Takes in a value, or all of a distribution's. */
    Distribution add(Object more) {
        of(more).counts.forEach((value, rows) -> counts.merge(value, rows, Long::sum));
        return this;
    }

    /** The value of the row at a place in the order, counted from 0. */
    @Nullable
    Object nth(BigInteger place) {
        long left = place.longValue();
        for (Map.Entry<Object, Long> entry : counts.entrySet()) {
            left -= entry.getValue();
            if (left < 0) {
                return entry.getKey();
            }
        }
        return null;
    }

    /** The least of the most frequent values. */
    Object mode() {
        return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    /** What is shown of every row's text. */
    String join(String separator, boolean descending, UnaryOperator<String> shown) {
        StringBuilder list = new StringBuilder();
        (descending ? counts.reversed() : counts).forEach((value, rows) -> {
            list.append(Texts.repeat(separator + shown.apply(Values.text(value)), rows));
            Builtin.checkLength(list.length());
        });
        return list.substring(Math.min(separator.length(), list.length()));
    }
}
