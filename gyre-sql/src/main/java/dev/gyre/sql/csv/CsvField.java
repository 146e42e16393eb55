package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.Remedy;
import dev.gyre.Remedy.Setting;
import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Times;
import dev.gyre.sql.table.Width;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How one column of a file becomes one column of a table.
 *
 * @param position where it stands in the file
 * @param spelling how its values are written; null for text
 * @param mayBeCodes whether its numbers have varying places, and nobody has said that they are numbers
 */
record CsvField(int position, Column column, @Nullable Spelling spelling, Declaration declaration, boolean mayBeCodes) {
    /** A cell that does not fit its column. */
    static final class Misfit extends Exception {
        final ErrorCode code;
        final Remedy[] remedies;

        Misfit(ErrorCode code, String problem, Remedy... remedies) {
            super(problem, null, false, false);
            this.code = code;
            this.remedies = remedies;
        }
    }

    CsvField withType(ColumnType type) {
        Column changed = new Column(column.name(), type, column.nullable(), column.clear(), column.fingerprint());
        return new CsvField(position, changed, spelling, declaration, mayBeCodes);
    }

    Cell read(CsvLine line) throws Misfit {
        String written = line.cell(position);
        if (spelling == null) {
            return written.isEmpty() ? missing() : fitted(text(written));
        }
        String cell = CsvLine.trim(written);
        if (Cells.isMissing(cell)) {
            return missing();
        }
        Spelling.Reading reading = spelling.read(cell);
        if (reading == null) {
            throw misfit(ErrorCode.INVALID_VALUE, Cells.quote(cell) + " is not " + spelling.expected(), "text");
        }
        Cell value = reading.value();
        ColumnType.Scalar type = (ColumnType.Scalar) column.type();
        if (value instanceof Cell.Null) {
            return missing();
        }
        BigInteger encoded;
        if (value instanceof Cell.Decimal(BigDecimal number)) {
            int scale = type instanceof ColumnType.Decimal decimal ? decimal.scale() : 0;
            if (number.scale() > scale && number.stripTrailingZeros().scale() > scale) {
                throw misfit(
                        ErrorCode.OUT_OF_RANGE, Cells.quote(cell) + " has more decimal places than " + type, "decimal");
            }
            encoded = number.setScale(scale).unscaledValue();
            value = type.decode(encoded);
        } else if (type instanceof ColumnType.Timestamp timestamp) {
            encoded = time(cell, Objects.requireNonNull(reading.day()).moment(), timestamp);
            value = type.decode(encoded);
        } else {
            encoded = type.encode(value);
        }
        if (!type.width().holds(encoded)) {
            throw misfit(ErrorCode.OUT_OF_RANGE, Cells.quote(cell) + " does not fit " + type, widened(type, encoded));
        }
        return value;
    }

    private BigInteger time(String cell, Times.Moment moment, ColumnType.Timestamp type) throws Misfit {
        BigDecimal seconds = Times.seconds(moment.instant());
        if (moment.offset() != null && !type.zoned()) {
            throw misfit(
                    ErrorCode.INVALID_VALUE,
                    Cells.quote(cell) + " has an offset from UTC, which " + type + " would lose",
                    "timestamptz");
        }
        if (seconds.scale() > type.scale()) {
            throw misfit(
                    ErrorCode.OUT_OF_RANGE,
                    Cells.quote(cell) + " has more decimal places than " + type,
                    TypeKind.of(type).word() + "(" + seconds.scale() + ")");
        }
        return seconds.setScale(type.scale()).unscaledValue();
    }

    private Cell fitted(Cell text) throws Misfit {
        if (column.type() instanceof ColumnType.Enumerated type
                && type.encode(text).signum() < 0) {
            throw misfit(
                    ErrorCode.INVALID_VALUE,
                    Cells.quote(text.toString()) + " is not in the enum's list; its nearest is "
                            + Cells.quote(Names.nearest(text.toString(), type.labels())
                                    .orElseThrow()),
                    "text");
        }
        if (column.type() instanceof ColumnType.Varchar type) {
            int bytes = text.toString().getBytes(StandardCharsets.UTF_8).length;
            if (bytes > type.bytes()) {
                throw misfit(
                        ErrorCode.OUT_OF_RANGE,
                        "the cell has " + bytes + " bytes, more than " + type + " holds",
                        bytes > Limits.VARCHAR_BYTES
                                ? "text"
                                : Sizing.STANDARD.varchar(bytes).toString());
            }
        }
        return text;
    }

    private Cell missing() throws Misfit {
        if (!column.nullable()) {
            throw misfit(
                    ErrorCode.INVALID_VALUE,
                    "the value is missing, but the column is \"not null\"",
                    column.type() + " null");
        }
        return Cell.NULL;
    }

    private static Cell text(String cell) throws Misfit {
        String text = Cells.hasTooManyMarks(cell) ? null : Dictionary.normalize(cell);
        if (text == null || text.length() > Limits.CELL_LENGTH) {
            throw new Misfit(
                    ErrorCode.LIMIT_EXCEEDED,
                    text == null
                            ? "the cell passes the limit of " + Cells.MARKS + " combining marks in a row"
                            : "the cell is longer than the limit of " + Limits.CELL_LENGTH + " characters",
                    Remedy.of("leave the column out", Setting.COLUMNS));
        }
        return new Cell.Text(text);
    }

    private Misfit misfit(ErrorCode code, String problem, String betterType) {
        return new Misfit(
                code,
                problem,
                Remedy.of(
                        "encrypt all the rows under a type that holds it",
                        Setting.TYPE,
                        column.name() + "=" + betterType));
    }

    private static String widened(ColumnType type, BigInteger value) {
        if (value.bitLength() >= Limits.COLUMN_BITS || type.width().bits() >= Limits.COLUMN_BITS) {
            return TypeKind.TEXT.word();
        }
        Width width = Width.covering(
                value.min(type.width().min()), value.max(type.width().max()));
        ColumnType wider = switch (type) {
            case ColumnType.Decimal decimal -> new ColumnType.Decimal(width, decimal.scale());
            case ColumnType.Date _ -> new ColumnType.Date(width);
            case ColumnType.Timestamp time ->
                new ColumnType.Timestamp(Sizing.anyTime(time.scale()), time.scale(), time.zoned());
            default -> new ColumnType.Int(width);
        };
        return wider.toString();
    }
}
