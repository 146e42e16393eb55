package dev.gyre.sql.csv;

import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Width;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * How one column of a file becomes one column of a table.
 *
 * @param position where it stands in the file
 * @param spelling how its values are written; null for text
 */
record Field(int position, Column column, @Nullable Spelling spelling, Declaration declaration) {
    /** A cell that does not fit its column, with a {@code --type} under which it would. */
    static final class Misfit extends Exception {
        final String betterType;

        Misfit(String problem, String betterType) {
            super(problem, null, false, false);
            this.betterType = betterType;
        }
    }

    Field with(Column changed) {
        return new Field(position, changed, spelling, declaration);
    }

    Cell read(Line line) throws Misfit {
        String written = line.cell(position);
        String cell = spelling == null ? written : Line.trim(written);
        if (spelling == null ? cell.isEmpty() : Cells.isMissing(cell)) {
            if (!column.nullable()) {
                throw new Misfit("the value is missing, but the column is \"not null\"", column.type() + " null");
            }
            return Cell.NULL;
        }
        if (spelling == null) {
            return text(cell);
        }
        Cell value = spelling.read(cell, true);
        if (value == null) {
            throw new Misfit(Cells.quote(cell) + " is not " + spelling.expected(), Kind.TEXT.word());
        }
        ColumnType.Scalar type = (ColumnType.Scalar) column.type();
        if (value instanceof Cell.Decimal(BigDecimal number)) {
            int scale = type instanceof ColumnType.Decimal decimal ? decimal.scale() : 0;
            if (number.scale() > scale && number.stripTrailingZeros().scale() > scale) {
                throw new Misfit(Cells.quote(cell) + " has more decimal places than " + type, Kind.DECIMAL.word());
            }
            value = type.decode(number.setScale(scale).unscaledValue());
        }
        BigInteger encoded = type.encode(value);
        if (!type.width().holds(encoded)) {
            throw new Misfit(Cells.quote(cell) + " does not fit " + type, widened(type, encoded));
        }
        return value;
    }

    private static Cell text(String cell) throws Misfit {
        String text = Dictionary.normalize(cell);
        if (text.length() > Limits.CELL_LENGTH) {
            throw new Misfit("the cell is longer than the limit of " + Limits.CELL_LENGTH + " characters", "");
        }
        return new Cell.Text(text);
    }

    private static String widened(ColumnType type, BigInteger value) {
        if (value.bitLength() >= Limits.COLUMN_BITS || type.width().bits() >= Limits.COLUMN_BITS) {
            return Kind.TEXT.word();
        }
        Width width = Width.covering(
                value.min(type.width().min()), value.max(type.width().max()));
        ColumnType wider = switch (type) {
            case ColumnType.Decimal decimal -> new ColumnType.Decimal(width, decimal.scale());
            case ColumnType.Date _ -> new ColumnType.Date(width);
            default -> new ColumnType.Int(width);
        };
        return wider.toString();
    }
}
