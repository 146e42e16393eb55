package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.table.Times;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values to text and back, row by row. No message holds a value, as it may be secret. */
public final class Spellings {
    /** Marks the name of a type where text that spells no value of it is NULL, and no error. */
    public static final String LENIENT = "?";

    /** The most digits before the point of a number that is read. */
    public static final int MAX_DIGITS = 38;

    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:[0-9]{1,38}(?:\\.[0-9]{0,76})?|\\.[0-9]{1,76})(?:[eE][+-]?[0-9]{1,2})?");

    /** The fields of TO_CHAR, text in double quotes, and any other character. */
    private static final Pattern FIELD = Pattern.compile(
            "(?is)(?<trim>FM)?(?<field>YYYY|IYYY|YY|MONTH|MON|MM|MI|MS|DAY|DDD|DD|DY|ID|IW|WW|D|Q|HH24|HH12|HH|SS|US|AM|PM)|\"(?<quoted>[^\"]*)\"|.");

    private Spellings() {}

    static String spell(Object value, String type, long scale) {
        return type(type)
                .cell(value, Math.clamp(scale, 0, Values.MAX_BITS), "a CAST")
                .toString();
    }

    /**
     * The value that some text spells.
     *
     * @param bound no value is larger. It is 10^38 times what stands for 1
     */
    static @Nullable BigInteger read(String text, String type, BigInteger bound) {
        SqlType wanted = type(type.replace(LENIENT, ""));
        BigDecimal value = read(text.strip(), wanted);
        if (value != null && value.abs().compareTo(BigDecimal.ONE.movePointRight(MAX_DIGITS)) < 0) {
            return value.multiply(new BigDecimal(bound))
                    .movePointLeft(MAX_DIGITS)
                    .setScale(0, RoundingMode.HALF_UP)
                    .toBigInteger();
        }
        if (type.endsWith(LENIENT)) {
            return null;
        }
        throw new GyreException(
                ErrorCode.INVALID_VALUE,
                "CAST met text that is not " + wanted.phrase() + "; TRY_CAST makes such text NULL");
    }

    private static @Nullable BigDecimal read(String text, SqlType type) {
        try {
            return switch (type) {
                case INTEGER, DECIMAL ->
                    NUMBER.matcher(text).matches() && (type == SqlType.DECIMAL || text.matches("[+-]?[0-9]+"))
                            ? new BigDecimal(text)
                            : null;
                case BOOLEAN ->
                    text.matches("(?i)true|yes|t|y|1")
                            ? BigDecimal.ONE
                            : text.matches("(?i)false|no|f|n|0") ? BigDecimal.ZERO : null;
                case DATE ->
                    BigDecimal.valueOf(
                            Times.parseTyped(text).local().toLocalDate().toEpochDay());
                case TIMESTAMP -> Times.seconds(Times.parseTyped(text).local().toInstant(ZoneOffset.UTC));
                default -> Times.seconds(Times.parseTyped(text).instant());
            };
        } catch (DateTimeException e) {
            return null;
        }
    }

    /** Whether a pattern of TO_CHAR has no letter but in its fields and its quotes. */
    public static boolean isFormat(String pattern) {
        return FIELD.matcher(pattern)
                .results()
                .noneMatch(part -> part.group("field") == null
                        && Character.isLetter(part.group().charAt(0)));
    }

    /** Whether a pattern of TO_CHAR gives the same text throughout a month. */
    public static boolean isMonthly(String pattern) {
        return FIELD.matcher(pattern)
                .results()
                .allMatch(part ->
                        part.group("field") == null || part.group("field").matches("(?i)Y+|MON.*|MM|Q"));
    }

    static String format(BigInteger microseconds, String pattern) {
        LocalDateTime time = Times.clock(new BigDecimal(microseconds, 6));
        return FIELD.matcher(pattern)
                .replaceAll(part -> Matcher.quoteReplacement(
                        part.group("field") != null
                                ? field(time, part.group("field"), part.group("trim") != null)
                                : Objects.requireNonNullElse(part.group("quoted"), part.group())));
    }

    private static String field(LocalDateTime time, String field, boolean trim) {
        String text = switch (field.toUpperCase(Locale.ROOT)) {
            case "YYYY" -> digits(time.getYear(), 4);
            case "IYYY" -> digits(time.get(IsoFields.WEEK_BASED_YEAR), 4);
            case "YY" -> digits(time.getYear() % 100, 2);
            case "Q" -> digits(time.get(IsoFields.QUARTER_OF_YEAR), 1);
            case "MONTH" -> Texts.pad(time.getMonth().name(), 9, " ", false);
            case "MON" -> time.getMonth().name().substring(0, 3);
            case "MM" -> digits(time.getMonthValue(), 2);
            case "IW" -> digits(time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), 2);
            case "WW" -> digits((time.getDayOfYear() + 6) / 7, 2);
            case "DAY" -> Texts.pad(time.getDayOfWeek().name(), 9, " ", false);
            case "DY" -> time.getDayOfWeek().name().substring(0, 3);
            case "DDD" -> digits(time.getDayOfYear(), 3);
            case "DD" -> digits(time.getDayOfMonth(), 2);
            case "D" -> digits(time.getDayOfWeek().getValue() % 7 + 1, 1);
            case "ID" -> digits(time.getDayOfWeek().getValue(), 1);
            case "HH24" -> digits(time.getHour(), 2);
            case "HH12", "HH" -> digits(time.get(ChronoField.CLOCK_HOUR_OF_AMPM), 2);
            case "MI" -> digits(time.getMinute(), 2);
            case "SS" -> digits(time.getSecond(), 2);
            case "MS" -> digits(time.get(ChronoField.MILLI_OF_SECOND), 3);
            case "US" -> digits(time.get(ChronoField.MICRO_OF_SECOND), 6);
            default -> time.getHour() < 12 ? "AM" : "PM";
        };
        text = trim ? text.strip().replaceFirst("^0+(?=.)", "") : text;
        // A name takes the case of its field: MONTH, Month or month.
        return Character.isLowerCase(field.charAt(0))
                ? text.toLowerCase(Locale.ROOT)
                : Character.isLowerCase(field.charAt(field.length() - 1)) ? Texts.capitalize(text) : text;
    }

    private static String digits(int number, int width) {
        return String.format(Locale.ROOT, "%0" + width + "d", number);
    }

    private static SqlType type(String name) {
        return Arrays.stream(SqlType.values())
                .filter(type -> type.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Values.damaged("a type that this release lacks"));
    }
}
