package dev.gyre.sql.query.result;

import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Kind;
import dev.gyre.sql.query.expr.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** A column of the answer. The scale is 0 unless it holds decimals. */
public record Field(String name, Kind kind, int scale) {
    /** The most decimal places that an expression may have. */
    public static final int MAX_SCALE = 200;

    /** The cell that a {@linkplain Values value} of this column stands for. */
    public Cell cell(@Nullable Object value) {
        if (value == null) {
            return Cell.NULL;
        }
        return switch (kind) {
            case INTEGER -> new Cell.Int(Values.number(value));
            case DECIMAL -> new Cell.Decimal(new BigDecimal(Values.number(value), scale));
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
            throw new GyreException(name + " holds a date " + days + " days from 1970, beyond the calendar", e);
        }
    }
}
