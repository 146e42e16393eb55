package dev.gyre.server.pg.catalog;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The interpreter's values: null, Boolean, Long, BigDecimal, String, {@link Reg}, and a List for an array. */
public final class PgValues {
    /** Nulls last. */
    static final Comparator<@Nullable Object> ORDER =
            (a, b) -> a == null || b == null ? Boolean.compare(a == null, b == null) : compare(a, b);

    /** A table or a type, which compares as its number and prints as its name. */
    record Reg(long oid, String name) {
        @Override
        public String toString() {
            return name;
        }
    }

    private PgValues() {}

    /** PostgreSQL's text form. */
    public static String text(Object value) {
        return switch (value) {
            case Boolean truth -> truth ? "t" : "f";
            case BigDecimal number -> number.toPlainString();
            case List<?> array ->
                array.stream()
                        .map(item -> item == null ? "NULL" : text(item))
                        .collect(Collectors.joining(",", "{", "}"));
            default -> value.toString();
        };
    }

    public static BigDecimal number(Object value) {
        try {
            BigDecimal number = new BigDecimal(
                    value instanceof Reg reg
                            ? String.valueOf(reg.oid())
                            : value.toString().strip());
            if (Math.abs((long) number.scale()) > 1_000) {
                throw new NumberFormatException();
            }
            return number;
        } catch (NumberFormatException e) {
            throw new GyreException(ErrorCode.INVALID_VALUE, "'" + value + "' is not a number", e);
        }
    }

    public static boolean truth(Object value) {
        return switch (text(value).strip().toLowerCase(Locale.ROOT)) {
            case "t", "true", "y", "yes", "on", "1" -> true;
            case "f", "false", "n", "no", "off", "0" -> false;
            default -> throw new GyreException(ErrorCode.INVALID_VALUE, "'" + value + "' is not a boolean");
        };
    }

    static long integer(Object value) {
        return value instanceof Long whole
                ? whole
                : number(value).setScale(0, RoundingMode.HALF_UP).longValueExact();
    }

    static boolean isTrue(@Nullable Object value) {
        return value != null && truth(value);
    }

    /** An array, or the text of one whose items hold no comma. */
    static List<?> array(Object value) {
        if (value instanceof List<?> list) {
            return list;
        }
        String inside = text(value).replaceAll("[{}\"]", "");
        return inside.isEmpty() ? List.of() : List.of(inside.split(","));
    }

    /** Text takes the type of what it is compared with. */
    static int compare(Object a, Object b) {
        if (a instanceof Long one && b instanceof Long other) {
            return one.compareTo(other);
        } else if (a instanceof Boolean || b instanceof Boolean) {
            return Boolean.compare(truth(a), truth(b));
        } else if (a instanceof Number || b instanceof Number || a instanceof Reg || b instanceof Reg) {
            return number(a).compareTo(number(b));
        }
        return text(a).compareTo(text(b));
    }

    /** Three-valued OR, or with {@code decisive} false, AND. It reads no further than it must. */
    static @Nullable Boolean either(boolean decisive, Stream<@Nullable Object> values) {
        Boolean result = !decisive;
        for (Iterator<@Nullable Object> each = values.iterator(); each.hasNext(); ) {
            Object value = each.next();
            if (value == null) {
                result = null;
            } else if (truth(value) == decisive) {
                return decisive;
            }
        }
        return result;
    }

    static @Nullable Object operate(String operator, @Nullable Object a, @Nullable Object b) {
        if (a == null || b == null) {
            return null;
        }
        return switch (operator) {
            case "=" -> compare(a, b) == 0;
            case "<>", "!=" -> compare(a, b) != 0;
            case "<" -> compare(a, b) < 0;
            case "<=" -> compare(a, b) <= 0;
            case ">" -> compare(a, b) > 0;
            case ">=" -> compare(a, b) >= 0;
            case "||" ->
                a instanceof List<?> first
                        ? Stream.concat(first.stream(), array(b).stream()).toList()
                        : text(a) + text(b);
            case "~", "~*", "!~", "!~*" ->
                pattern(operator, text(b)).matcher(text(a)).find() != operator.startsWith("!");
            case "~~", "~~*", "!~~", "!~~*" ->
                pattern(operator, like(text(b))).matcher(text(a)).matches() != operator.startsWith("!");
            case "&" -> integer(a) & integer(b);
            case ">>" -> integer(a) >> integer(b);
            case "+", "-", "*", "/", "%" -> arithmetic(operator, a, b);
            default -> throw new GyreException(ErrorCode.UNDEFINED_FUNCTION, "the proxy has no operator " + operator);
        };
    }

    private static Object arithmetic(String operator, Object a, Object b) {
        BigDecimal x = number(a);
        BigDecimal y = number(b);
        boolean whole = !(a instanceof BigDecimal || b instanceof BigDecimal);
        if ("/%".contains(operator) && y.signum() == 0) {
            throw new GyreException(ErrorCode.DIVISION_BY_ZERO, "division by zero");
        }
        BigDecimal result = switch (operator) {
            case "+" -> x.add(y);
            case "-" -> x.subtract(y);
            case "*" -> x.multiply(y);
            case "%" -> x.remainder(y);
            default -> whole ? x.divideToIntegralValue(y) : x.divide(y, MathContext.DECIMAL128);
        };
        return whole ? (Object) result.longValueExact() : result;
    }

    private static Pattern pattern(String operator, String regex) {
        try {
            return Pattern.compile(regex, Pattern.DOTALL | (operator.endsWith("*") ? Pattern.CASE_INSENSITIVE : 0));
        } catch (PatternSyntaxException e) {
            throw new GyreException(ErrorCode.INVALID_VALUE, "'" + regex + "' is not a regular expression", e);
        }
    }

    private static String like(String pattern) {
        return Pattern.compile("(?s)\\\\(.)|.")
                .matcher(pattern)
                .replaceAll(part -> Matcher.quoteReplacement(
                        switch (part.group()) {
                            case "%" -> ".*";
                            case "_" -> ".";
                            default -> Pattern.quote(Objects.requireNonNullElse(part.group(1), part.group()));
                        }));
    }
}
