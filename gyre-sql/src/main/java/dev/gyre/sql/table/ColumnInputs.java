package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A table's columns as a program takes them. The ciphertexts stay in the form in which they are stored. */
public final class ColumnInputs {
    private static final String PRESENT = ".present";

    private ColumnInputs() {}

    /** A column's values or, for its name with {@value #PRESENT} after it, which rows have one. */
    public static Ciphertext read(Table table, String name) throws IOException {
        Schema schema = table.schema();
        boolean presence = schema.indexOf(name).isEmpty() && name.endsWith(PRESENT);
        String own = presence ? name.substring(0, name.length() - PRESENT.length()) : name;
        int index = schema.indexOf(own)
                .orElseThrow(() -> new GyreException(
                        ErrorCode.UNDEFINED_COLUMN, "the table has no column '" + own + "': it has " + schema.names()));
        Column column = schema.column(index);
        if (!presence) {
            requireIntegers(column, table);
        }
        List<Ciphertext> parts = new ArrayList<>(List.of(
                Ciphertext.clear(presence ? IntType.BOOLEAN : column.type().intType())));
        for (TableFile file : table.files()) {
            for (int group = 0; group < file.groups(); group++) {
                ColumnData data = file.read(group, index);
                parts.add(presence ? presence(data, file.rows(group)) : values(data, column.type()));
            }
        }
        return Ciphertext.concat(parts);
    }

    private static void requireIntegers(Column column, Table table) {
        if (column.type() instanceof ColumnType.Scalar) {
            return;
        }
        if (!column.hasDictionary()) {
            throw new GyreException(
                    ErrorCode.TYPE_MISMATCH,
                    "the column '" + column.name() + "' is " + column.declaration()
                            + ", which no integer stands for: make it an enum");
        }
        if (table.files().size() > 1) {
            throw new GyreException(
                    ErrorCode.TYPE_MISMATCH,
                    "the text column '" + column.name()
                            + "' has other codes in each file and each append: make it an enum, or rewrite the table as one");
        }
    }

    private static Ciphertext values(ColumnData data, ColumnType type) {
        return switch (data) {
            case ColumnData.Encrypted encrypted -> encrypted.values();
            case ColumnData.Clear(List<Cell> cells) -> {
                ColumnType.Scalar stored = type instanceof ColumnType.Spelled
                        ? new ColumnType.Int(type.width())
                        : (ColumnType.Scalar) type;
                yield Ciphertext.clear(
                        type.intType(), cells.stream().map(stored::encode).toList());
            }
        };
    }

    private static Ciphertext presence(ColumnData data, int rows) {
        return switch (data) {
            case ColumnData.Encrypted(var _, Ciphertext present) ->
                present != null
                        ? present
                        : Ciphertext.clear(IntType.BOOLEAN, Collections.nCopies(rows, BigInteger.ONE));
            case ColumnData.Clear(List<Cell> cells) ->
                Ciphertext.clear(
                        IntType.BOOLEAN,
                        cells.stream()
                                .mapToLong(cell -> cell instanceof Cell.Null ? 0 : 1)
                                .toArray());
        };
    }
}
