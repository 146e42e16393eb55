package dev.gyre.sql.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;

/** Puts a typed value into a column exactly, or refuses it. Anything can become text, as output spells it. */
public final class ColumnFit {
    /** A value that a column cannot hold. The message completes "the value", and does not show it. */
    public static final class Mismatch extends Exception {
        private final ErrorCode code;

        public Mismatch(ErrorCode code, String problem) {
            super(problem, null, false, false);
            this.code = code;
        }

        public GyreException at(String source, long row, String column, Remedy... remedies) {
            return new GyreException(
                    code, source + ", row " + row + ", column " + column + ": the value " + getMessage(), remedies);
        }
    }

    private ColumnFit() {}

    /** The column's cell for a value. A timestamp is given as its ISO text. */
    public static Cell cell(Cell value, Column column) throws Mismatch {
        ColumnType type = column.type();
        if (value instanceof Cell.Null) {
            if (!column.nullable()) {
                throw new Mismatch(ErrorCode.INVALID_VALUE, "is NULL, but the column is \"not null\"");
            }
            return value;
        }
        return switch (type) {
            case ColumnType.Int whole -> scaled(number(value, type), 0, whole);
            case ColumnType.Decimal decimal -> scaled(number(value, type), decimal.scale(), decimal);
            case ColumnType.Timestamp time -> scaled(seconds(value, time), time.scale(), time);
            case ColumnType.Date date
            when value instanceof Cell.Date -> scaled(new BigDecimal(date.encode(value)), 0, date);
            case ColumnType.Bool _ when value instanceof Cell.Bool -> value;
            case ColumnType.Date _, ColumnType.Bool _ -> throw otherType(type);
            case ColumnType.Text _, ColumnType.Varchar _, ColumnType.Enumerated _ -> text(value.toString(), type);
        };
    }

    private static BigDecimal number(Cell value, ColumnType type) throws Mismatch {
        return switch (value) {
            case Cell.Int(BigInteger whole) -> new BigDecimal(whole);
            case Cell.Decimal(BigDecimal number) -> number;
            default -> throw otherType(type);
        };
    }

    private static BigDecimal seconds(Cell value, ColumnType.Timestamp type) throws Mismatch {
        Times.Moment moment;
        try {
            moment = Times.parse(value.toString());
        } catch (DateTimeException _) {
            throw otherType(type);
        }
        if (moment.offset() != null && !type.zoned()) {
            throw new Mismatch(ErrorCode.INVALID_VALUE, "has an offset from UTC, which " + type + " would lose");
        }
        return Times.seconds(moment.instant());
    }

    private static Cell scaled(BigDecimal number, int scale, ColumnType.Scalar type) throws Mismatch {
        if (number.scale() > scale && number.stripTrailingZeros().scale() > scale) {
            throw new Mismatch(ErrorCode.OUT_OF_RANGE, "has more decimal places than " + type);
        }
        BigInteger digits = number.setScale(scale).unscaledValue();
        if (!type.width().holds(digits)) {
            throw new Mismatch(ErrorCode.OUT_OF_RANGE, "does not fit " + type);
        }
        return type.decode(digits);
    }

    private static Cell text(String value, ColumnType type) throws Mismatch {
        Cell.Text text = new Cell.Text(Dictionary.normalize(value));
        if (text.value().length() > Limits.CELL_LENGTH) {
            throw new Mismatch(
                    ErrorCode.LIMIT_EXCEEDED, "is longer than the limit of " + Limits.CELL_LENGTH + " characters");
        }
        if (type instanceof ColumnType.Enumerated list && list.encode(text).signum() < 0) {
            throw new Mismatch(ErrorCode.INVALID_VALUE, "is not in the enum's list");
        }
        if (type instanceof ColumnType.Varchar(int bytes) && text.value().getBytes(UTF_8).length > bytes) {
            throw new Mismatch(ErrorCode.OUT_OF_RANGE, "does not fit " + type);
        }
        return text;
    }

    private static Mismatch otherType(ColumnType type) {
        return new Mismatch(ErrorCode.TYPE_MISMATCH, "is not of type " + type);
    }
}
