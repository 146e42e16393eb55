package dev.gyre.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Clear rows under named columns: a decrypted table or result. The rows are produced as they are
 * visited, so a large table need not fit in memory.
 */
public interface Rows {
    /** The columns' names, in order. */
    List<String> columns();

    /** Visits every row in order. A row has one cell for each column. */
    void forEach(Consumer<? super List<Cell>> action);

    /** Collects all rows in memory. */
    default List<List<Cell>> toList() {
        List<List<Cell>> rows = new ArrayList<>();
        forEach(rows::add);
        return rows;
    }

    /** Rows that are already in memory. */
    static Rows of(List<String> columns, List<List<Cell>> rows) {
        List<String> names = List.copyOf(columns);
        List<List<Cell>> copy = rows.stream().map(List::copyOf).toList();
        return new Rows() {
            @Override
            public List<String> columns() {
                return names;
            }

            @Override
            public void forEach(Consumer<? super List<Cell>> action) {
                copy.forEach(action);
            }
        };
    }
}
