package dev.gyre.sql.csv;

import dev.gyre.GyreException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of Java objects. */
final class IteratorRows extends OnePassRows {
    private final List<String> names;
    private final Iterator<? extends List<?>> rows;

    IteratorRows(List<String> names, Iterator<? extends List<?>> rows) {
        this.names = names;
        this.rows = rows;
    }

    @Override
    public String name() {
        return "the iterator";
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public @Nullable TypeKind kind(int column) {
        return null;
    }

    @Override
    @Nullable
    List<TypedValue> next(List<Integer> columns, long row) {
        if (!rows.hasNext()) {
            return null;
        }
        List<?> objects = rows.next();
        if (objects.size() != names.size()) {
            throw new GyreException(
                    name() + ", row " + row + ": " + objects.size() + " values for " + names.size() + " columns");
        }
        return columns.stream()
                .map(column -> value(objects.get(column), row, column))
                .toList();
    }
}
