package dev.gyre.sql.table;

import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/** A table's columns, in order. No two have names that {@linkplain Names match}. */
public record Schema(List<Column> columns) {
    public Schema {
        columns = List.copyOf(columns);
        if (columns.isEmpty() || columns.size() > Limits.COLUMNS) {
            throw new IllegalArgumentException(
                    "a table has 1 to " + Limits.COLUMNS + " columns, not " + columns.size());
        }
        Set<String> seen = new HashSet<>();
        for (Column column : columns) {
            if (!seen.add(Names.fold(column.name()))) {
                throw new IllegalArgumentException("two columns are named " + column.name());
            }
        }
    }

    public int size() {
        return columns.size();
    }

    public Column column(int index) {
        return columns.get(index);
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** The position of the column whose name matches. */
    public OptionalInt indexOf(String name) {
        String wanted = Names.fold(name);
        return IntStream.range(0, size())
                .filter(i -> Names.fold(column(i).name()).equals(wanted))
                .findFirst();
    }

    /** The encrypted bits that one row takes. */
    public int bits() {
        return columns.stream()
                .filter(column -> !column.clear())
                .mapToInt(column -> column.type().width().bits() + (column.nullable() ? 1 : 0))
                .sum();
    }
}
