package dev.gyre.sql.table;

import java.util.ArrayList;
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

    /** One of the table's columns or, from {@link #size} on, one of their companions. */
    public Column column(int index) {
        if (index < size()) {
            return columns.get(index);
        }
        Companion companion = companions().get(index - size());
        return companion.column(columns.get(companion.of()));
    }

    /** How many columns a file stores: the table's, and then their {@linkplain Companion companions}. */
    public int storedSize() {
        return size() + companions().size();
    }

    /** The stored column of a column's fingerprints, which is clear, if it has them. */
    public OptionalInt fingerprint(int column) {
        return columns.get(column).fingerprint()
                ? OptionalInt.of(companion(Companion.Kind.FINGERPRINT, column))
                : OptionalInt.empty();
    }

    /** The stored column of a companion that the column has. */
    public int companion(Companion.Kind kind, int column) {
        return size() + companions().indexOf(new Companion(kind, column));
    }

    List<Companion> companions() {
        List<Companion> companions = new ArrayList<>();
        for (int column = 0; column < size(); column++) {
            for (Companion.Kind kind : Companion.Kind.values()) {
                if (kind.accompanies(columns.get(column))) {
                    companions.add(new Companion(kind, column));
                }
            }
        }
        return companions;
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
        return IntStream.range(0, storedSize())
                .mapToObj(this::column)
                .filter(column -> !column.clear())
                .mapToInt(column -> column.type().width().bits() + (column.nullable() ? 1 : 0))
                .sum();
    }
}
