package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Times;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;

/** SQL's types, less their widths and scales. */
public enum SqlType {
    INTEGER("an integer"),
    DECIMAL("a decimal"),
    BOOLEAN("a boolean"),
    DATE("a date"),
    /** Seconds since 1970 began, with a scale as a decimal has. */
    TIMESTAMP("a timestamp"),
    /** The same, in UTC. */
    TIMESTAMPTZ("a timestamp with time zone"),
    /** Seconds, with a scale. */
    INTERVAL("an interval"),
    TEXT("text"),
    /** The type of a bare NULL, which fits wherever any other does. */
    NULL("NULL");

    private final String phrase;

    SqlType(String phrase) {
        this.phrase = phrase;
    }

    public boolean isNumber() {
        return this == INTEGER || this == DECIMAL;
    }

    /** How a sentence names a value of this type. */
    public String phrase() {
        return phrase;
    }

    public boolean isTimestamp() {
        return this == TIMESTAMP || this == TIMESTAMPTZ;
    }

    public static SqlType of(ColumnType type) {
        return switch (type) {
            case ColumnType.Int _ -> INTEGER;
            case ColumnType.Decimal _ -> DECIMAL;
            case ColumnType.Bool _ -> BOOLEAN;
            case ColumnType.Date _ -> DATE;
            case ColumnType.Timestamp timestamp -> timestamp.zoned() ? TIMESTAMPTZ : TIMESTAMP;
            case ColumnType.Text _, ColumnType.Varchar _, ColumnType.Enumerated _ -> TEXT;
        };
    }

    public static int scaleOf(ColumnType type) {
        return switch (type) {
            case ColumnType.Decimal decimal -> decimal.scale();
            case ColumnType.Timestamp timestamp -> timestamp.scale();
            default -> 0;
        };
    }

    /**
     * The cell that a {@linkplain Values value} of this type stands for.
     *
     * @param name what a message calls the value
     */
    public Cell cell(Object value, int scale, String name) {
        return switch (this) {
            case INTEGER -> new Cell.Int(Values.number(value));
            case DECIMAL -> new Cell.Decimal(decimal(value, scale));
            case BOOLEAN -> new Cell.Bool(Values.isTrue(value));
            case DATE -> date(value, name);
            case TIMESTAMP, TIMESTAMPTZ -> new Cell.Text(Times.spell(decimal(value, scale), this == TIMESTAMPTZ));
            case INTERVAL -> new Cell.Text(Times.spellInterval(decimal(value, scale)));
            case TEXT -> new Cell.Text(value.toString());
            case NULL -> Cell.NULL;
        };
    }

    private static BigDecimal decimal(Object value, int scale) {
        return value instanceof Fraction quotient ? quotient.round(scale) : new BigDecimal(Values.number(value), scale);
    }

    private static Cell date(Object days, String name) {
        try {
            return new Cell.Date(LocalDate.ofEpochDay(Values.number(days).longValueExact()));
        } catch (ArithmeticException | DateTimeException e) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE, name + " holds a date " + days + " days from 1970, beyond the calendar", e);
        }
    }
}
