package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Times;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Pattern;

/** The spellings of constants. */
public final class Literals {
    /** The digits of a number on either side of its point. 256 bits hold 76. */
    static final int MAX_DIGITS = 76;

    private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]+");
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:[0-9]{1,76}(?:\\.[0-9]{0,76})?|\\.[0-9]{1,76})(?:[eE][+-]?[0-9]{1,2})?");

    private Literals() {}

    /** Text that is short enough for a message. */
    public static String shorten(String text) {
        return text.length() <= 40 ? text : text.substring(0, 40) + "...";
    }

    /** The exact number that some text spells. */
    public static Cell number(String text, Position at) {
        if (!NUMBER.matcher(text).matches()) {
            String limit = text.matches("[-+.0-9][-+.0-9eE]*") ? " of at most " + MAX_DIGITS + " digits" : "";
            throw at.error(ErrorCode.INVALID_VALUE, "'" + shorten(text) + "' is not a number" + limit);
        }
        BigDecimal value = new BigDecimal(text);
        return INTEGER.matcher(text).matches()
                ? new Cell.Int(value.toBigIntegerExact())
                : new Cell.Decimal(value.setScale(Math.max(0, value.scale())));
    }

    /** The day that some text spells in ISO form. Any time of day is dropped. */
    public static Cell date(String text, Position at) {
        try {
            return new Cell.Date(Times.parseTyped(text).local().toLocalDate());
        } catch (DateTimeException e) {
            throw at.error(ErrorCode.INVALID_VALUE, "'" + shorten(text) + "' is not a date; write one as '2024-12-31'");
        }
    }

    /** The truth value that some text spells. */
    public static Cell bool(String text, Position at) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "t", "y", "1" -> new Cell.Bool(true);
            case "false", "no", "f", "n", "0" -> new Cell.Bool(false);
            default ->
                throw at.error(
                        ErrorCode.INVALID_VALUE, "'" + shorten(text) + "' is not a boolean; write TRUE or FALSE");
        };
    }

    /** The seconds since 1970 that some text spells in ISO form. Only a timestamp with time zone may have an offset. */
    public static Cell timestamp(String text, boolean zoned, Position at) {
        Times.Moment moment;
        try {
            moment = Times.parseTyped(text);
        } catch (DateTimeException e) {
            throw at.error(
                    ErrorCode.INVALID_VALUE,
                    "'" + shorten(text) + "' is not a timestamp; write one as '2024-12-31 23:59:00'");
        }
        if (!zoned && moment.offset() != null && !moment.offset().equals(ZoneOffset.UTC)) {
            throw at.error(
                    ErrorCode.INVALID_VALUE,
                    "'" + shorten(text)
                            + "' has an offset, which a timestamp without time zone would lose; leave it out, or write TIMESTAMPTZ before the quote");
        }
        return new Cell.Decimal(Times.seconds(moment.instant()));
    }
}
