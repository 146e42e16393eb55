package dev.gyre.sql.query.client;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Fraction;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * A column of the answer.
 *
 * @param scale the places of its decimals, or else 0. A small quotient has more, so that it keeps its leading digits
 */
public record AnswerColumn(String name, SqlType type, int scale) {
    /** The most decimal places that an expression may have. */
    public static final int MAX_SCALE = 200;

    /** The cell that a {@linkplain Values value} of this column stands for. */
    public Cell cell(@Nullable Object value) {
        if (value == null) {
            return Cell.NULL;
        }
        return switch (type) {
            case INTEGER -> new Cell.Int(Values.number(value));
            case DECIMAL ->
                new Cell.Decimal(
                        value instanceof Fraction quotient
                                ? quotient.round(scale)
                                : new BigDecimal(Values.number(value), scale));
            case BOOLEAN -> new Cell.Bool(Values.isTrue(value));
            case DATE -> date(value);
            case TEXT -> new Cell.Text(value.toString());
            case NULL -> Cell.NULL;
        };
    }

    private Cell date(Object days) {
        try {
            return new Cell.Date(LocalDate.ofEpochDay(Values.number(days).longValueExact()));
        } catch (ArithmeticException | DateTimeException e) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE, name + " holds a date " + days + " days from 1970, beyond the calendar", e);
        }
    }
}
