package dev.gyre.sql.csv;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.container.IoConsumer;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.ColumnFit;
import dev.gyre.sql.table.TableSource;
import java.io.IOException;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Rows whose values have types of their own, so that nothing is read from their spelling. */
interface TypedRows extends SourceRows {
    /**
     * What the source says that a column holds, if it says.
     *
     * @throws GyreException if no column can hold that
     */
    @Nullable
    TypeKind kind(int column);

    /** Visits these columns of every row. It may be called again, for the same columns. */
    void forEach(List<Integer> columns, IoConsumer<List<TypedValue>> action) throws IOException;

    @Override
    default TableSource table(
            SequencedMap<Integer, ColumnSelection.Choice> chosen,
            CsvOptions options,
            Predicate<String> needed,
            boolean appending)
            throws IOException {
        return new TypedTable(this, chosen, options, needed, appending);
    }

    /** A Java object as a value of a row, which is counted from 1. */
    default TypedValue value(@Nullable Object object, long row, int column) {
        try {
            return TypedValue.of(object);
        } catch (ColumnFit.Mismatch e) {
            throw e.at(name(), row, names().get(column));
        }
    }

    /** The refusal of a column, which completes "the column". */
    default GyreException unreadable(int column, String problem) {
        return new GyreException(
                ErrorCode.NOT_SUPPORTED,
                name() + ": column " + Cells.shorten(names().get(column)) + " " + problem,
                Remedy.of("leave it out", Remedy.Setting.COLUMNS));
    }
}
