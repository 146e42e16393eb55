package dev.gyre.server.api;

import dev.gyre.sql.Cursor;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.table.Column;

/**
 * A column of a stored table.
 *
 * @param declaration as a schema file spells it
 * @param bits those of a signed integer that holds any of its values, with no decimal point
 */
public record ColumnInfo(String name, String declaration, Cursor.Type type, int bits, int scale, boolean nullable) {
    public static ColumnInfo of(Column column) {
        Cursor.Heading heading = CellCursor.heading(column);
        int bits = column.type().width().max().bitLength() + 1;
        return new ColumnInfo(
                column.name(), column.declaration(), heading.type(), bits, heading.scale(), column.nullable());
    }
}
