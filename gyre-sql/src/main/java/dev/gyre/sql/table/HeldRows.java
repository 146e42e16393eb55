package dev.gyre.sql.table;

import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import java.util.List;
import java.util.function.Consumer;

/** Rows that are already in memory. */
public record HeldRows(List<String> columns, List<List<Cell>> rows) implements Rows {
    public HeldRows {
        columns = List.copyOf(columns);
        rows = rows.stream().map(List::copyOf).toList();
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        rows.forEach(action);
    }
}
