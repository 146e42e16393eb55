package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Dictionary;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Clear values as expressions hold them: {@code null} for NULL, a {@code String} for text, and a
 * {@code BigInteger} for all else, just as it would be encrypted. A boolean is 0 or 1, a date its
 * days since 1970, and a decimal its digits; the planner keeps track of the scale. The key holder also has {@link Fraction}s.
 */
public final class Values {
    public static final BigInteger TRUE = BigInteger.ONE;
    public static final BigInteger FALSE = BigInteger.ZERO;

    /** The widest clear integer that a plan may hold. */
    public static final int MAX_BITS = 2_048;

    /** The widest that evaluation takes: room for the planner to find that a value is too wide, and say where. */
    public static final int MAX_EVALUATED_BITS = 2 * MAX_BITS;

    private Values() {}

    public static BigInteger of(boolean truth) {
        return truth ? TRUE : FALSE;
    }

    /** A decimal's digits are taken at its own scale. */
    public static @Nullable Object of(Cell cell) {
        return switch (cell) {
            case Cell.Null _ -> null;
            case Cell.Int(BigInteger value) -> value;
            case Cell.Decimal(BigDecimal value) -> value.unscaledValue();
            case Cell.Bool(boolean value) -> of(value);
            case Cell.Date(LocalDate value) -> BigInteger.valueOf(value.toEpochDay());
            case Cell.Text(String value) -> Dictionary.normalize(value);
        };
    }

    public static boolean isTrue(@Nullable Object value) {
        return TRUE.equals(value);
    }

    /** A planned query passes this check always; a forged result file may not. */
    public static BigInteger number(@Nullable Object value) {
        if (value instanceof BigInteger number) {
            return number;
        }
        throw damaged("a value that is not a number");
    }

    static String text(@Nullable Object value) {
        if (value instanceof String text) {
            return text;
        }
        throw damaged("a value that is not text");
    }

    /** The quotient by a positive divisor, rounded down. */
    static BigInteger floorDivide(BigInteger dividend, BigInteger divisor) {
        return dividend.subtract(dividend.mod(divisor)).divide(divisor);
    }

    static Fraction fraction(Object value) {
        return value instanceof Fraction fraction ? fraction : new Fraction(number(value), BigInteger.ONE);
    }

    public static GyreException damaged(String value) {
        return new GyreException(ErrorCode.DAMAGED_FILE, "the result is damaged: it computes on " + value);
    }

    /** The order of two values of one type. Text goes by code point. */
    public static int compare(Object a, Object b) {
        if (a instanceof Fraction || b instanceof Fraction) {
            return fraction(a).compareTo(fraction(b));
        }
        return a instanceof String x && b instanceof String y
                ? Dictionary.ORDER.compare(x, y)
                : number(a).compareTo(number(b));
    }
}
