package dev.gyre.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Clear rows under named columns: a decrypted table or result. The rows are produced as they are visited, so a large
 * table need not fit in memory.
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
}
