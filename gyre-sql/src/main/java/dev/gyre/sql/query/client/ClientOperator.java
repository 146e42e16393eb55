package dev.gyre.sql.query.client;

import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One step from the server's rows to the answer. A row is a list of {@linkplain Values clear values}. */
public sealed interface ClientOperator
        permits ClientOperator.Receive,
                ClientOperator.Outer,
                ClientOperator.OneSource,
                ClientOperator.Concat,
                HashJoin,
                Apply {
    /** The most operators from the answer to a leaf. */
    int MAX_DEPTH = 500;

    /** The operators whose rows this one takes. */
    default List<ClientOperator> sources() {
        return List.of();
    }

    /** How many values each of its rows has. */
    int width();

    RowStream rows(Evaluation evaluation);

    /** Whether its rows depend on the outer row of the subquery that it is in. */
    default boolean correlated() {
        return sources().stream().anyMatch(ClientOperator::correlated);
    }

    /** This operator and all below it, each after its sources. */
    default List<ClientOperator> inOrder() {
        List<ClientOperator> all = new ArrayList<>();
        for (ClientOperator source : sources()) {
            all.addAll(source.inOrder());
        }
        all.add(this);
        return all;
    }

    /** An operator with one source, whose rows are as wide unless it says otherwise. */
    sealed interface OneSource extends ClientOperator
            permits Compute, Group, Distinct, Sort, Slice, Repeat, WindowPass {
        ClientOperator source();

        @Override
        default List<ClientOperator> sources() {
            return List.of(source());
        }

        @Override
        default int width() {
            return source().width();
        }
    }

    /** The rows of one part of the result. */
    record Receive(int part, int width) implements ClientOperator {
        /** In a {@link PartPlan}, the server's rows. */
        public Receive(int width) {
            this(0, width);
        }

        @Override
        public RowStream rows(Evaluation evaluation) {
            return evaluation.parts().apply(part);
        }
    }

    /** One row: the first values that an {@link Apply} gives its subquery. With no values, it may stand anywhere. */
    record Outer(int width) implements ClientOperator {
        @Override
        public boolean correlated() {
            return width > 0;
        }

        @Override
        public RowStream rows(Evaluation evaluation) {
            return RowStream.of(List.of(evaluation.outer().subList(0, width)));
        }
    }

    /** The rows of one source after another. */
    record Concat(List<ClientOperator> sources) implements ClientOperator {
        @Override
        public int width() {
            return sources.getFirst().width();
        }

        @Override
        public RowStream rows(Evaluation evaluation) {
            Iterator<ClientOperator> each = sources.iterator();
            return RowStream.chain(() -> each.hasNext() ? each.next().rows(evaluation) : null);
        }
    }

    /** Filters and computes. The formula's first result says whether a row stays, and the others are the new row. */
    record Compute(ClientOperator source, Formula formula) implements OneSource {
        @Override
        public int width() {
            return formula.outputs().size() - 1;
        }

        @Override
        public RowStream rows(Evaluation evaluation) {
            return source.rows(evaluation).map(row -> formula.evaluateWhere(row::get));
        }
    }

    /**
     * Makes one row of all that begin with equal keys, and gives those in the order of their keys. After its keys, a row has
     * one value for each fold.
     *
     * @param keys with none, there is exactly one group, even of no rows
     */
    record Group(ClientOperator source, int keys, List<Fold> folds) implements OneSource {
        @Override
        public int width() {
            return keys + folds.size();
        }

        @Override
        public RowStream rows(Evaluation evaluation) {
            return RowStream.of(List.of())
                    .then(() -> new HashGrouping(this, evaluation.workspace()).of(source.rows(evaluation)));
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

    /** Keeps the first of equal rows. Once memory is full, the rows that are new are sorted to find the rest. */
    record Distinct(ClientOperator source) implements OneSource {
        @Override
        public RowStream rows(Evaluation evaluation) {
            Workspace workspace = evaluation.workspace();
            Workspace.Lease lease = workspace.lease();
            Set<List<@Nullable Object>> seen = new HashSet<>();
            int width = width();
            Sorter late = new Sorter(workspace, Sorter.ascending(0, width));
            // How many rows have been put off, plus one once memory is full.
            long[] count = {0};
            RowStream early = source.rows(evaluation).map(row -> {
                if (seen.contains(row)) {
                    return null;
                }
                if (count[0] > 0) {
                    late.add(RowStream.join(row, List.of(BigInteger.valueOf(count[0]++))));
                    return null;
                }
                seen.add(row);
                count[0] = lease.add(row) ? 0 : 1;
                return row;
            });
            return early.then(() -> {
                seen.clear();
                lease.release();
                RowStream firsts = late.sort(() -> null).runs(Sorter.ascending(0, width), run -> {
                    List<@Nullable Object> first = Objects.requireNonNull(run.next());
                    run.forEach(_ -> {});
                    return RowStream.of(List.of(first));
                });
                return new Sorter(workspace, Sorter.ascending(width, 1))
                        .sort(firsts)
                        .map(row -> row.subList(0, width));
            });
        }
    }

    /**
     * Sorts by a row's last values, one for each order. Ties stay as they were.
     *
     * @param wanted only so many rows need come out
     */
    record Sort(ClientOperator source, List<Order> orders, long wanted) implements OneSource {
        @Override
        public RowStream rows(Evaluation evaluation) {
            Sorter sorter = new Sorter(evaluation.workspace(), Sorter.by(width() - orders.size(), orders), wanted);
            return RowStream.of(List.of()).then(() -> sorter.sort(source.rows(evaluation)));
        }
    }

    record Order(boolean descending, boolean nullsFirst) {
        public static final Order ASCENDING = new Order(false, true);
    }

    /** {@code OFFSET} and {@code LIMIT}. */
    record Slice(ClientOperator source, long offset, long limit) implements OneSource {
        @Override
        public RowStream rows(Evaluation evaluation) {
            long[] read = {0};
            RowStream rest = source.rows(evaluation).map(row -> read[0]++ < offset ? null : row);
            return () -> Math.max(0, read[0] - offset) < limit ? rest.next() : null;
        }
    }

    /** Gives each row as many times as its last value says. */
    record Repeat(ClientOperator source) implements OneSource {
        @Override
        public RowStream rows(Evaluation evaluation) {
            return source.rows(evaluation).flatMap(row -> {
                return RowStream.of(Collections.nCopies(
                        Math.max(0, Values.number(row.getLast()).intValue()), row));
            });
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
}
