package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.table.Times;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The spellings of a constant interval. It has up to three parts: months, days and seconds. */
public final class Intervals {
    /** Names the call whose operands are an interval's parts: {@link Syntax.Interval}s, and then a literal of seconds. */
    public static final String PARTS = "an INTERVAL";

    private static final String UNIT = "(YEAR|MONTH|MON|WEEK|DAY|HOUR|MINUTE|MIN|SECOND|SEC)S?";
    private static final String AMOUNT = "[+-]?[0-9]{1,7}(?:\\.[0-9]{1,9})?";
    private static final Pattern PART =
            Pattern.compile("\\G\\s*(?:([+-]?)([0-9]{1,7}):([0-5][0-9])(?::([0-5][0-9](?:\\.[0-9]{1,9})?))?|(" + AMOUNT
                    + ") *" + UNIT + "\\b)");

    private static final Pattern SHORT_UNIT = Pattern.compile("(?<![A-Z])(YRS?|HRS?|[YWDHMS])(?![A-Z])");
    private static final Map<Character, String> SHORT_UNITS =
            Map.of('Y', "YEAR", 'W', "WEEK", 'D', "DAY", 'H', "HOUR", 'M', "MINUTE", 'S', "SECOND");

    private Intervals() {}

    public static boolean is(Syntax syntax) {
        return syntax instanceof Syntax.Interval
                || (syntax instanceof Syntax.Call call && call.name().equals(PARTS));
    }

    /** The length of an interval that has no months. */
    public static Cell seconds(String text, Position at) {
        Span span = span(text, at);
        if (span.months != 0) {
            throw at.error(
                    ErrorCode.INVALID_VALUE,
                    "'" + Literals.shorten(text) + "' has no fixed length; give it in days, or add it as an INTERVAL");
        }
        return new Cell.Decimal(span.seconds.add(BigDecimal.valueOf(span.days * Times.DAY_SECONDS)));
    }

    /** Whether the word INTERVAL, which is next, begins one and does not name a column. */
    static boolean startsAt(Tokens tokens) {
        Token.Type next = tokens.peek(1).type();
        return next == Token.Type.STRING
                || next == Token.Type.NUMBER
                || (tokens.word(1) + tokens.peek(2).value() + tokens.word(3)).matches(AMOUNT + UNIT);
    }

    /** {@code INTERVAL '90' DAY (3)}, {@code INTERVAL 90 DAY} or {@code INTERVAL '1 day 2 hours'}. */
    static Syntax read(Tokens tokens) {
        Position at = tokens.take().at();
        String text = tokens.peek(0).type() == Token.Type.SYMBOL ? tokens.take().text() : "";
        text += tokens.take().value().strip();
        if (text.matches(AMOUNT) && !tokens.word(0).matches(UNIT)) {
            throw refusal(text + " " + tokens.peek(0).text(), at);
        }
        Syntax interval = of(text.matches(AMOUNT) ? text + " " + tokens.take().text() : text, at);
        if (tokens.word(0).matches(UNIT)) {
            throw tokens.at().syntaxError("this INTERVAL has a unit already");
        }
        if (tokens.accept("(")) {
            tokens.takeCount("a precision", 18);
            tokens.expect(")");
        }
        return interval;
    }

    /** A cast of a quoted constant, or of {@code n || ' days'}, which is a product. Null for any other. */
    static @Nullable Syntax cast(Syntax operand, Position at) {
        if (operand instanceof Syntax.Literal(Cell.Text(String text), Position _)) {
            return of(text, at);
        }
        if (operand instanceof Syntax.Call joined
                && joined.name().equals("||")
                && joined.operands().getLast() instanceof Syntax.Literal(Cell.Text(String unit), Position _)
                && unit.matches("(?i) *" + UNIT)) {
            Syntax count = joined.operands().getFirst();
            return new Syntax.Call(
                    "*",
                    false,
                    List.of(
                            count instanceof Syntax.Cast cast
                                            && cast.type() == SqlType.TEXT
                                            && cast.scale().isEmpty()
                                    ? cast.operand()
                                    : count,
                            of("1" + unit, at)),
                    at);
        }
        return null;
    }

    public static Syntax of(String text, Position at) {
        Span span = span(text, at);
        List<Syntax> parts = new ArrayList<>();
        // The parts follow the units that are named, so that a prepared query's shape shows no amount.
        if (span.monthly) {
            parts.add(new Syntax.Interval(span.months, true, at));
        }
        if (span.daily) {
            parts.add(new Syntax.Interval(span.days, false, at));
        }
        if (span.timed) {
            parts.add(new Syntax.Literal(new Cell.Decimal(span.seconds), at));
        }
        return parts.size() == 1 && !span.timed ? parts.getFirst() : new Syntax.Call(PARTS, false, parts, at);
    }

    private static final class Span {
        long months;
        long days;
        BigDecimal seconds = BigDecimal.ZERO;
        boolean monthly;
        boolean daily;
        boolean timed;

        /** Only hours, minutes and seconds may have a fraction. */
        void add(BigDecimal amount, String unit) {
            monthly |= unit.equals("YEAR") || unit.startsWith("MON");
            daily |= unit.equals("WEEK") || unit.equals("DAY");
            switch (unit) {
                case "YEAR" -> months += 12 * amount.longValueExact();
                case "MONTH", "MON" -> months += amount.longValueExact();
                case "WEEK" -> days += 7 * amount.longValueExact();
                case "DAY" -> days += amount.longValueExact();
                default -> {
                    timed = true;
                    seconds = seconds.add(amount.multiply(
                            BigDecimal.valueOf(unit.equals("HOUR") ? 3_600 : unit.startsWith("MIN") ? 60 : 1)));
                }
            }
        }
    }

    private static Span span(String text, Position at) {
        String upper = text.strip().toUpperCase(Locale.ROOT).replaceAll("([+-]) +", "$1");
        upper = SHORT_UNIT
                .matcher(upper)
                .replaceAll(unit -> SHORT_UNITS.get(unit.group(1).charAt(0)) + " ")
                .strip();
        List<MatchResult> parts = PART.matcher(upper).results().toList();
        if (parts.isEmpty() || parts.getLast().end() < upper.length()) {
            throw refusal(text, at);
        }
        Span span = new Span();
        for (MatchResult part : parts) {
            if (part.group(5) == null) {
                span.add(new BigDecimal(part.group(1) + part.group(2)), "HOUR");
                span.add(new BigDecimal(part.group(1) + part.group(3)), "MINUTE");
                span.add(new BigDecimal(part.group(1) + Objects.requireNonNullElse(part.group(4), "0")), "SECOND");
            } else {
                try {
                    span.add(new BigDecimal(part.group(5)), part.group(6));
                } catch (ArithmeticException e) {
                    throw refusal(text, at);
                }
            }
        }
        return span;
    }

    private static GyreException refusal(String text, Position at) {
        return at.unsupported(
                "INTERVAL " + Literals.shorten(text),
                "an interval is made of constants, of up to 7 digits, of whole years, months, weeks or days, and of hours, minutes or seconds, as in INTERVAL '90' DAY");
    }
}
