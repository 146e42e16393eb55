package dev.gyre.sql.table;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Timestamps and intervals as exact seconds, and their spellings, which are PostgreSQL's in the time zone UTC. */
public final class Times {
    /** The most places that a second has. */
    public static final int MAX_SCALE = 9;

    public static final long DAY_SECONDS = 86_400;

    private static final DateTimeFormatter CLOCK = new DateTimeFormatterBuilder()
            .appendPattern("HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, MAX_SCALE, true)
            .toFormatter(Locale.ROOT);
    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("[['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ][XXX][X]]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final Pattern SPAN = Pattern.compile("(?:(-?\\d+) days? ?)?(?:(-?)(\\d\\d:.*))?");

    private static final Pattern SHORT_FIELD = Pattern.compile("(?<=[-+/: T])(?=\\d(?:[-/:. T]|$))");

    /** What a clock read, and its offset from UTC if that was given. */
    public record Moment(LocalDateTime local, @Nullable ZoneOffset offset) {
        /** Without an offset, the clock is taken to be in UTC. */
        public Instant instant() {
            return local.toInstant(Objects.requireNonNullElse(offset, ZoneOffset.UTC));
        }
    }

    private Times() {}

    /**
     * Reads an ISO date, perhaps with a time, perhaps with an offset.
     *
     * @throws DateTimeException if it is none
     */
    public static Moment parse(String text) {
        return moment(ISO.parse(text.endsWith(" UTC") ? text.replace(" UTC", "Z") : text));
    }

    /** The same, also as people type it in SQL: {@code 20240105}, {@code 2024/01/05} or {@code 2024-1-5 9:00}. */
    public static Moment parseTyped(String text) {
        return parse(
                SHORT_FIELD.matcher(text).replaceAll("0").replaceFirst("^(\\d{4})(/?)(\\d\\d)\\2(\\d\\d)", "$1-$3-$4"));
    }

    /** A date without a time is its midnight. */
    public static Moment moment(TemporalAccessor parsed) {
        LocalTime time = Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
        return new Moment(LocalDate.from(parsed).atTime(time), parsed.query(TemporalQueries.offset()));
    }

    /** Since 1970 began, with no more places than it needs. */
    public static BigDecimal seconds(Instant instant) {
        BigDecimal exact =
                BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), MAX_SCALE));
        return exact.setScale(Math.max(0, exact.stripTrailingZeros().scale()));
    }

    /** The clock in UTC so many seconds after 1970 began. */
    public static LocalDateTime clock(BigDecimal seconds) {
        try {
            return LocalDate.EPOCH.atStartOfDay().plus(duration(seconds));
        } catch (ArithmeticException | DateTimeException e) {
            throw new GyreException(ErrorCode.OUT_OF_RANGE, "a timestamp lies beyond the calendar", e);
        }
    }

    /** As in {@code 2024-01-31 09:30:00.25}, with {@code +00} after it if it is zoned. */
    public static String spell(BigDecimal seconds, boolean zoned) {
        LocalDateTime clock = clock(seconds);
        return clock.toLocalDate() + " " + CLOCK.format(clock) + (zoned ? "+00" : "");
    }

    /** As in {@code 3 days 04:05:06}. */
    public static String spellInterval(BigDecimal seconds) {
        BigDecimal[] parts =
                seconds.setScale(MAX_SCALE, RoundingMode.HALF_UP).divideAndRemainder(BigDecimal.valueOf(DAY_SECONDS));
        BigInteger days = parts[0].toBigInteger();
        String time = (seconds.signum() < 0 ? "-" : "") + CLOCK.format(clock(parts[1].abs()));
        if (days.signum() == 0) {
            return time;
        }
        return days + (days.equals(BigInteger.ONE) ? " day" : " days") + (parts[1].signum() == 0 ? "" : " " + time);
    }

    /** Reads what {@link #spellInterval} wrote. */
    public static Duration parseInterval(String text) {
        Matcher span = SPAN.matcher(text);
        if (!span.matches()) {
            throw new IllegalArgumentException("not an interval");
        }
        Duration days = Duration.ofDays(span.group(1) == null ? 0 : Long.parseLong(span.group(1)));
        long nanos = span.group(3) == null ? 0 : LocalTime.parse(span.group(3)).toNanoOfDay();
        return days.plusNanos("-".equals(span.group(2)) ? -nanos : nanos);
    }

    private static Duration duration(BigDecimal seconds) {
        BigDecimal[] parts = seconds.setScale(MAX_SCALE, RoundingMode.HALF_UP).divideAndRemainder(BigDecimal.ONE);
        return Duration.ofSeconds(
                parts[0].longValueExact(), parts[1].movePointRight(MAX_SCALE).longValueExact());
    }
}
