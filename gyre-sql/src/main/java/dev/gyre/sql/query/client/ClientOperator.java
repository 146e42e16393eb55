package dev.gyre.sql.query.client;

import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step of a {@link ClientPlan}. A row is a list of {@linkplain Values clear values}. Rows stream through every
 * operator but {@link Group} and {@link Sort}.
 */
public sealed interface ClientOperator {
    /** The operator whose rows this one takes; null for {@link Receive}. */
    @Nullable
    ClientOperator source();

    /** How many values each of its rows has. */
    int width();

    /** This operator's rows, given the server's. */
    Stream<List<@Nullable Object>> rows(Stream<List<@Nullable Object>> server);

    /** The server's rows. */
    record Receive(int width) implements ClientOperator {
        @Override
        public @Nullable ClientOperator source() {
            return null;
        }

        @Override
        public Stream<List<@Nullable Object>> rows(Stream<List<@Nullable Object>> server) {
            return server;
        }
    }

    /** Filters and computes. The formula's first result says whether a row stays, and the others are the new row. */
    record Compute(ClientOperator source, Formula formula) implements ClientOperator {
        @Override
        public int width() {
            return formula.outputs().size() - 1;
        }

        @Override
        public Stream<List<@Nullable Object>> rows(Stream<List<@Nullable Object>> server) {
            return source.rows(server)
                    .<List<@Nullable Object>>map(row -> formula.evaluate(row::get))
                    .filter(row -> Values.isTrue(row.getFirst()))
                    .map(row -> row.subList(1, row.size()));
        }
    }

    /**
     * Makes one row of all that begin with equal keys, and gives those in the order of their keys. After its keys, a row has
     * one value for each fold.
     *
     * @param keys with none, there is exactly one group, even of no rows
     */
    record Group(ClientOperator source, int keys, List<Fold> folds) implements ClientOperator {
        @Override
        public int width() {
            return keys + folds.size();
        }

        @Override
        public Stream<List<@Nullable Object>> rows(Stream<List<@Nullable Object>> server) {
            return deferred(() -> {
                Map<List<@Nullable Object>, List<Accumulator>> groups =
                        new TreeMap<>(comparator(0, Collections.nCopies(keys, new Order(false, true))));
                if (keys == 0) {
                    groups.put(new ArrayList<>(), accumulators());
                }
                source.rows(server).forEachOrdered(row -> {
                    int next = keys;
                    for (Accumulator accumulator :
                            groups.computeIfAbsent(new ArrayList<>(row.subList(0, keys)), _ -> accumulators())) {
                        accumulator.add(row.get(next++));
                    }
                });
                return groups.entrySet().stream().map(group -> {
                    List<@Nullable Object> row = new ArrayList<>(group.getKey());
                    group.getValue().forEach(accumulator -> row.add(accumulator.result()));
                    return row;
                });
            });
        }

        private List<Accumulator> accumulators() {
            return folds.stream().map(Accumulator::new).toList();
        }
    }

    /** A reduction of the values that are not NULL. It is NULL if there are none. */
    record Fold(Reducer reducer, Over over) {}

    /** What a fold reduces. Result files hold these names. */
    enum Over {
        ALL_VALUES,
        DISTINCT_VALUES,
        ONE_FOR_EACH_DISTINCT_VALUE
    }

    /** Keeps the first of equal rows. */
    record Distinct(ClientOperator source) implements ClientOperator {
        @Override
        public int width() {
            return source.width();
        }

        @Override
        public Stream<List<@Nullable Object>> rows(Stream<List<@Nullable Object>> server) {
            return source.rows(server).distinct();
        }
    }

    /**
     * Sorts by a row's last values, one for each order. Ties stay as they were.
     *
     * @param wanted only so many rows need come out, so about twice as many are held
     */
    record Sort(ClientOperator source, List<Order> orders, long wanted) implements ClientOperator {
        @Override
        public int width() {
            return source.width();
        }

        @Override
        public Stream<List<@Nullable Object>> rows(Stream<List<@Nullable Object>> server) {
            Comparator<List<@Nullable Object>> order = comparator(width() - orders.size(), orders);
            return deferred(() -> {
                List<List<@Nullable Object>> held = new ArrayList<>();
                source.rows(server).forEachOrdered(row -> {
                    held.add(row);
                    if (held.size() / 2 > wanted) {
                        held.sort(order);
                        held.subList((int) wanted, held.size()).clear();
                    }
                });
                held.sort(order);
                return held.stream();
            });
        }
    }

    record Order(boolean descending, boolean nullsFirst) {}

    /** {@code OFFSET} and {@code LIMIT}. */
    record Slice(ClientOperator source, long offset, long limit) implements ClientOperator {
        @Override
        public int width() {
            return source.width();
        }

        @Override
        public Stream<List<@Nullable Object>> rows(Stream<List<@Nullable Object>> server) {
            return source.rows(server).skip(offset).limit(limit);
        }
    }

    /** Adds the clauses that end a statement to an operator whose rows end in their sort keys. */
    static ClientOperator ending(ClientOperator rows, boolean distinct, List<Order> orders, long offset, long limit) {
        ClientOperator root = distinct ? new Distinct(rows) : rows;
        if (!orders.isEmpty()) {
            root = new Sort(root, orders, offset + Math.min(limit, Long.MAX_VALUE - offset));
        }
        return offset > 0 || limit < Long.MAX_VALUE ? new Slice(root, offset, limit) : root;
    }

    /** Rows that are not worked out until the first is asked for. */
    private static Stream<List<@Nullable Object>> deferred(Supplier<Stream<List<@Nullable Object>>> rows) {
        return Stream.of(rows).flatMap(Supplier::get);
    }

    /** Orders rows by their values from {@code first} on. */
    private static Comparator<List<@Nullable Object>> comparator(int first, List<Order> orders) {
        return (left, right) -> {
            int sign = 0;
            for (int i = 0; sign == 0 && i < orders.size(); i++) {
                Object a = left.get(first + i);
                Object b = right.get(first + i);
                Order order = orders.get(i);
                if (a == null || b == null) {
                    sign = Boolean.compare(a == null, b == null) * (order.nullsFirst() ? -1 : 1);
                } else {
                    sign = order.descending() ? Values.compare(b, a) : Values.compare(a, b);
                }
            }
            return sign;
        };
    }
}
