package dev.gyre.sql;

import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decrypted rows, one at a time, with the name and type of each column. Columns are counted from 0. A getter gives
 * null for NULL, or throws if it returns a primitive, and it never rounds or converts a value to another type of SQL's.
 * One thread uses a cursor at a time.
 *
 * <p>A getter throws {@link dev.gyre.GyreException} if the value is not of its type, and {@link IllegalStateException} if the
 * cursor is not on a row.
 */
public interface Cursor extends Closeable {
    /** SQL's types. Later releases add more, so give a switch a default. */
    enum Type {
        INTEGER,
        DECIMAL,
        BOOLEAN,
        DATE,
        TEXT,
        /** The type of a column that is a bare NULL. */
        NULL,
        /** A day and a time on some local clock. */
        TIMESTAMP,
        /** An instant: a timestamp with time zone. */
        TIMESTAMPTZ,
        /** The time from one timestamp to another. */
        INTERVAL
    }

    /**
     * A column of the rows.
     *
     * @param scale the places of its decimals or its seconds, or else 0. A small quotient has more, so that it keeps its leading digits
     */
    record Heading(String name, Type type, int scale) {}

    /** The columns, in order. They are known even if there are no rows. */
    List<Heading> columns();

    /** Moves to the next row, or at the start to the first. Returns false after the last. */
    boolean next() throws IOException;

    boolean isNull(int column);

    /** An integer that fits a {@code long}. */
    long getLong(int column);

    @Nullable
    BigInteger getBigInteger(int column);

    /** A decimal or an integer. */
    @Nullable
    BigDecimal getBigDecimal(int column);

    boolean getBoolean(int column);

    @Nullable
    LocalDate getDate(int column);

    /** A {@link Type#TIMESTAMP}. */
    @Nullable
    LocalDateTime getTimestamp(int column);

    /** A {@link Type#TIMESTAMPTZ}. */
    @Nullable
    Instant getInstant(int column);

    /** An {@link Type#INTERVAL}. */
    @Nullable
    Duration getDuration(int column);

    /** Text exactly as it is, and any other value as CSV output spells it. */
    @Nullable
    String getString(int column);
}
