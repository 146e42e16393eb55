package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The spellings of constants. */
public final class Literals {
    /** The digits of a number on either side of its point. 256 bits hold 76. */
    static final int MAX_DIGITS = 76;

    private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]+");
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:[0-9]{1,76}(?:\\.[0-9]{0,76})?|\\.[0-9]{1,76})(?:[eE][+-]?[0-9]{1,2})?");
    private static final Pattern INTERVAL = Pattern.compile("([+-]?[0-9]{1,7}) *(DAY|WEEK|MONTH|YEAR)S?");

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

    /** The day that some text spells in ISO form. */
    public static Cell date(String text, Position at) {
        try {
            return new Cell.Date(LocalDate.parse(text));
        } catch (DateTimeParseException e) {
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

    /** Whether the word INTERVAL, which is next, begins one and does not name a column. */
    static boolean startsInterval(Tokens tokens) {
        Token.Type next = tokens.peek(1).type();
        return next == Token.Type.STRING
                || next == Token.Type.NUMBER
                || INTERVAL.matcher(tokens.word(1) + tokens.peek(2).value() + tokens.word(3))
                        .matches();
    }

    /** {@code INTERVAL '90' DAY (3)}, {@code INTERVAL 90 DAY} or {@code INTERVAL '90 days'}. */
    static Syntax interval(Tokens tokens) {
        Position at = tokens.take().at();
        String text = tokens.peek(0).type() == Token.Type.SYMBOL ? tokens.take().text() : "";
        text += tokens.take().value().strip();
        if (INTEGER.matcher(text).matches()) {
            text += " " + tokens.take().text();
        }
        Matcher interval = INTERVAL.matcher(text.toUpperCase(Locale.ROOT));
        if (!interval.matches()) {
            throw at.unsupported(
                    "INTERVAL " + shorten(text),
                    "an interval is a constant number, of up to 7 digits, of days, weeks, months or years, as in"
                            + " INTERVAL '90' DAY");
        }
        if (tokens.word(0).matches("(DAY|WEEK|MONTH|YEAR)S?")) {
            throw tokens.at().syntaxError("this INTERVAL has a unit already");
        }
        if (tokens.accept("(")) {
            tokens.takeCount("a precision", 18);
            tokens.expect(")");
        }
        long amount = Long.parseLong(interval.group(1));
        return switch (interval.group(2)) {
            case "DAY" -> new Syntax.Interval(amount, false, at);
            case "WEEK" -> new Syntax.Interval(7 * amount, false, at);
            case "MONTH" -> new Syntax.Interval(amount, true, at);
            default -> new Syntax.Interval(12 * amount, true, at);
        };
    }
}
