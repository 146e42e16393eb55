package dev.gyre.sql.query.result;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Values;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The last steps: {@code DISTINCT}, {@code ORDER BY}, {@code OFFSET} and {@code LIMIT}. Rows stream
 * through unless they must be sorted, and a sort keeps no more than about twice its limit.
 */
final class Answer {
    private final Finish finish;
    private final Consumer<? super List<Cell>> action;
    private final Set<List<@Nullable Object>> seen = new HashSet<>();
    private final List<List<@Nullable Object>> held = new ArrayList<>();

    /** The rows up to the last one that is wanted, skipped ones included. */
    private final long wanted;

    private long emitted;

    Answer(Finish finish, Consumer<? super List<Cell>> action) {
        this.finish = finish;
        this.action = action;
        this.wanted = finish.offset() + Math.min(finish.limit(), Long.MAX_VALUE - finish.offset());
    }

    /** Orders rows by their values from {@code first} on. */
    static Comparator<List<@Nullable Object>> comparator(int first, List<Finish.Order> orders) {
        return (left, right) -> {
            int sign = 0;
            for (int i = 0; sign == 0 && i < orders.size(); i++) {
                Object a = left.get(first + i);
                Object b = right.get(first + i);
                Finish.Order order = orders.get(i);
                if (a == null || b == null) {
                    sign = Boolean.compare(a == null, b == null) * (order.nullsFirst() ? -1 : 1);
                } else {
                    sign = order.descending() ? Values.compare(b, a) : Values.compare(a, b);
                }
            }
            return sign;
        };
    }

    /** Whether no further candidate could be part of the answer. */
    boolean isComplete() {
        return emitted >= wanted;
    }

    void offer(List<@Nullable Object> candidate) {
        if (!Values.isTrue(candidate.getFirst()) || (finish.distinct() && !seen.add(candidate))) {
            return;
        }
        if (finish.order().isEmpty()) {
            emit(candidate);
            return;
        }
        held.add(candidate);
        if (held.size() / 2 > wanted) {
            sort();
            held.subList((int) wanted, held.size()).clear();
        }
    }

    void end() {
        sort();
        held.forEach(this::emit);
    }

    /** Stable, so that ties keep the table's order. */
    private void sort() {
        held.sort(comparator(1 + finish.fields().size(), finish.order()));
    }

    private void emit(List<@Nullable Object> candidate) {
        if (!isComplete() && emitted++ >= finish.offset()) {
            List<Field> fields = finish.fields();
            action.accept(IntStream.range(0, fields.size())
                    .mapToObj(i -> fields.get(i).cell(candidate.get(1 + i)))
                    .toList());
        }
    }
}
