package dev.gyre.sql.table;

import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The stored form of a schema. */
final class SchemaCodec {
    private static final int INT = 0;
    private static final int DECIMAL = 1;
    private static final int BOOL = 2;
    private static final int DATE = 3;
    private static final int TEXT = 4;

    private SchemaCodec() {}

    static void write(Schema schema, SectionWriter out) throws IOException {
        out.writeInt(schema.size());
        for (Column column : schema.columns()) {
            out.writeString(column.name());
            write(column.type(), out);
            out.writeBoolean(column.nullable());
            out.writeBoolean(column.clear());
        }
    }

    /** Reads a table's schema, which is within {@link Limits}. */
    static Schema readSchema(SectionReader in) throws IOException {
        int count = in.readInt("the column count", 1, Limits.COLUMNS);
        List<Column> columns = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < count; i++) {
            String name = in.readString("a column's name", 3 * Limits.NAME_LENGTH);
            if (name.isEmpty() || !seen.add(Names.fold(name))) {
                throw in.damaged("the name of column " + (i + 1) + " is empty or repeated");
            }
            ColumnType type = readType(in);
            columns.add(new Column(
                    name, type, in.readBoolean("a column's nullability"), in.readBoolean("a column's secrecy")));
        }
        return new Schema(columns);
    }

    private static void write(ColumnType type, SectionWriter out) throws IOException {
        switch (type) {
            case ColumnType.Int(Width width) -> write(INT, width, out);
            case ColumnType.Date(Width width) -> write(DATE, width, out);
            case ColumnType.Bool _ -> out.writeInt(BOOL);
            case ColumnType.Decimal(Width width, int scale) -> {
                write(DECIMAL, width, out);
                out.writeInt(scale);
            }
            case ColumnType.Text(int bits) -> {
                out.writeInt(TEXT);
                out.writeInt(bits);
            }
        }
    }

    private static ColumnType readType(SectionReader in) throws IOException {
        return switch (in.readInt("a column's type", INT, TEXT)) {
            case INT -> new ColumnType.Int(readWidth(in));
            case DECIMAL -> new ColumnType.Decimal(readWidth(in), in.readInt("a column's scale", 0, Limits.SCALE));
            case BOOL -> new ColumnType.Bool();
            case DATE -> new ColumnType.Date(readWidth(in));
            default -> new ColumnType.Text(in.readInt("the width of a text code", 1, Limits.CODE_BITS));
        };
    }

    private static void write(int tag, Width width, SectionWriter out) throws IOException {
        out.writeInt(tag);
        out.writeInt(width.bits());
        out.writeBoolean(width.signed());
    }

    private static Width readWidth(SectionReader in) throws IOException {
        return new Width(in.readInt("a column's width", 1, Limits.COLUMN_BITS), in.readBoolean("a column's sign"));
    }
}
