package dev.gyre.sql.query.client;

import dev.gyre.sql.query.expr.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A stable sort of any number of rows: each time memory is full they go to a file in order, and the files are merged. */
final class Sorter {
    private record Head(List<@Nullable Object> row, int run) {}

    private final Workspace workspace;
    private final Workspace.Lease lease;
    private final Comparator<List<@Nullable Object>> order;
    private final long wanted;
    private final List<RowStream> runs = new ArrayList<>();
    private final List<List<@Nullable Object>> held = new ArrayList<>();

    /** @param wanted only so many rows need come out, so about twice as many are held */
    Sorter(Workspace workspace, Comparator<List<@Nullable Object>> order, long wanted) {
        this.workspace = workspace;
        this.lease = workspace.lease();
        this.order = order;
        this.wanted = wanted;
    }

    Sorter(Workspace workspace, Comparator<List<@Nullable Object>> order) {
        this(workspace, order, Long.MAX_VALUE);
    }

    /** Orders rows by their values from {@code first} on. */
    static Comparator<List<@Nullable Object>> by(int first, List<ClientOperator.Order> orders) {
        return (left, right) -> {
            int sign = 0;
            for (int i = 0; sign == 0 && i < orders.size(); i++) {
                Object a = left.get(first + i);
                Object b = right.get(first + i);
                ClientOperator.Order order = orders.get(i);
                if (a == null || b == null) {
                    sign = Boolean.compare(a == null, b == null) * (order.nullsFirst() ? -1 : 1);
                } else {
                    sign = order.descending() ? Values.compare(b, a) : Values.compare(a, b);
                }
            }
            return sign;
        };
    }

    static Comparator<List<@Nullable Object>> ascending(int first, int count) {
        return by(first, Collections.nCopies(count, ClientOperator.Order.ASCENDING));
    }

    void add(List<@Nullable Object> row) {
        held.add(row);
        if (!lease.add(row)) {
            held.sort(order);
            runs.add(workspace.spill(RowStream.of(held)).get());
            held.clear();
            lease.release();
        } else if (held.size() / 2 > wanted) {
            held.sort(order);
            held.subList((int) wanted, held.size()).clear();
            lease.release();
            held.forEach(lease::add);
        }
    }

    /** The rows that were added and these, in order. */
    RowStream sort(RowStream more) {
        more.forEach(this::add);
        held.sort(order);
        runs.add(RowStream.of(held));
        PriorityQueue<Head> heads =
                new PriorityQueue<>(Comparator.comparing(Head::row, order).thenComparingInt(Head::run));
        IntStream.range(0, runs.size()).forEach(run -> advance(run, heads));
        return () -> {
            Head least = heads.poll();
            if (least == null) {
                held.clear();
                lease.release();
                return null;
            }
            advance(least.run(), heads);
            return least.row();
        };
    }

    private void advance(int run, PriorityQueue<Head> heads) {
        List<@Nullable Object> row = runs.get(run).next();
        if (row != null) {
            heads.add(new Head(row, run));
        }
    }
}
