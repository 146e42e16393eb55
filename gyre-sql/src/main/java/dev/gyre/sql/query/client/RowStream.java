package dev.gyre.sql.query.client;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rows of {@linkplain dev.gyre.sql.query.expr.Values clear values}, each worked out when it is asked for. Nobody changes a row. */
public interface RowStream {
    /** The next row; null at the end, and ever after. */
    @Nullable
    List<@Nullable Object> next();

    static RowStream of(Iterable<List<@Nullable Object>> rows) {
        Iterator<List<@Nullable Object>> each = rows.iterator();
        return () -> each.hasNext() ? each.next() : null;
    }

    /** The rows of one stream after another, until the supplier gives null. */
    static RowStream chain(Supplier<@Nullable RowStream> streams) {
        return new RowStream() {
            private @Nullable RowStream current = () -> null;

            @Override
            public @Nullable List<@Nullable Object> next() {
                for (; current != null; current = streams.get()) {
                    List<@Nullable Object> row = current.next();
                    if (row != null) {
                        return row;
                    }
                }
                return null;
            }
        };
    }

    /** These rows, and then some that are not worked out until they are reached. */
    default RowStream then(Supplier<RowStream> more) {
        Iterator<Supplier<RowStream>> both = List.of(() -> this, more).iterator();
        return chain(() -> both.hasNext() ? both.next().get() : null);
    }

    /** Each row changed, or dropped where the change gives null. */
    default RowStream map(Function<List<@Nullable Object>, @Nullable List<@Nullable Object>> change) {
        return () -> {
            for (List<@Nullable Object> row = next(); row != null; row = next()) {
                List<@Nullable Object> changed = change.apply(row);
                if (changed != null) {
                    return changed;
                }
            }
            return null;
        };
    }

    default RowStream flatMap(Function<List<@Nullable Object>, RowStream> expand) {
        return chain(() -> {
            List<@Nullable Object> row = next();
            return row == null ? null : expand.apply(row);
        });
    }

    /** Each run of neighbouring rows that are alike becomes the rows that the function makes of it, having read it all. */
    default RowStream runs(Comparator<List<@Nullable Object>> order, Function<RowStream, RowStream> use) {
        List<@Nullable List<@Nullable Object>> ahead = new ArrayList<>();
        return chain(() -> {
            if (ahead.isEmpty()) {
                ahead.add(next());
            }
            List<@Nullable Object> first = ahead.getFirst();
            return first == null
                    ? null
                    : use.apply(() -> {
                        List<@Nullable Object> row = ahead.getFirst();
                        return row != null && order.compare(first, row) == 0 ? ahead.set(0, next()) : null;
                    });
        });
    }

    default void forEach(Consumer<List<@Nullable Object>> action) {
        for (List<@Nullable Object> row = next(); row != null; row = next()) {
            action.accept(row);
        }
    }

    /** Two rows end to end. */
    static List<@Nullable Object> join(List<? extends @Nullable Object> left, List<? extends @Nullable Object> right) {
        List<@Nullable Object> row = new ArrayList<>(left.size() + right.size());
        row.addAll(left);
        row.addAll(right);
        return row;
    }

    /** A row's values at these places. */
    static List<@Nullable Object> pick(List<@Nullable Object> row, List<Integer> places) {
        List<@Nullable Object> picked = new ArrayList<>(places.size());
        places.forEach(place -> picked.add(row.get(place)));
        return picked;
    }
}
