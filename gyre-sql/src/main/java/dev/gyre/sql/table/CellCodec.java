package dev.gyre.sql.table;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The stored form of clear cells: for each, whether it is present, then its text or its integer. No count. */
final class CellCodec {
    private CellCodec() {}

    static void write(List<Cell> cells, ColumnType type, SectionWriter out) throws IOException {
        for (Cell cell : cells) {
            boolean present = !(cell instanceof Cell.Null);
            out.writeBoolean(present);
            if (present && type instanceof ColumnType.Scalar scalar) {
                out.writeBytes(
                        (cell instanceof Cell.Int(BigInteger value) ? value : scalar.encode(cell)).toByteArray());
            } else if (present) {
                out.writeString(((Cell.Text) cell).value());
            }
        }
    }

    /** Reads so many cells, each of which must fit the type. */
    static List<Cell> read(int count, ColumnType type, boolean nullable, SectionReader in) throws IOException {
        List<Cell> cells = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            if (in.readBoolean("a clear cell")) {
                cells.add(readValue(type, in));
            } else if (nullable) {
                cells.add(Cell.NULL);
            } else {
                throw in.damaged("a clear column that is not null holds a NULL");
            }
        }
        return Collections.unmodifiableList(cells);
    }

    private static Cell readValue(ColumnType type, SectionReader in) throws IOException {
        if (!(type instanceof ColumnType.Scalar scalar)) {
            return new Cell.Text(in.readString("a clear text", 3 * Limits.CELL_LENGTH));
        }
        byte[] bytes = in.readBytes("a clear value", Width.MAX_BITS / Byte.SIZE + 1);
        if (bytes.length == 0 || !type.width().holds(new BigInteger(bytes))) {
            throw in.damaged("a clear value does not fit " + type);
        }
        return type instanceof ColumnType.Spelled
                ? new Cell.Int(new BigInteger(bytes))
                : scalar.decode(new BigInteger(bytes));
    }
}
