package dev.gyre.sql.query.client;

import dev.gyre.sql.query.expr.Reducer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of a {@link ClientOperator.Group}. Groups gather in memory until it is full, and the rows of later groups are sorted. */
final class HashGrouping {
    private static final int ACCUMULATOR_BYTES = 240;

    /** About what an accumulator takes for each value that it keeps. */
    private static final int VALUE_BYTES = 112;

    private final ClientOperator.Group group;
    private final Workspace workspace;
    private final Workspace.Lease lease;
    private final Workspace.Lease values;
    private final Comparator<List<@Nullable Object>> order;
    private final Map<List<@Nullable Object>, List<Accumulator>> groups = new HashMap<>();
    private final boolean keeps;
    private boolean room = true;

    HashGrouping(ClientOperator.Group group, Workspace workspace) {
        this.group = group;
        this.workspace = workspace;
        this.lease = workspace.lease();
        this.values = workspace.lease();
        this.keeps = group.folds().stream()
                .anyMatch(fold -> fold.over() != ClientOperator.Over.ALL_VALUES || fold.reducer() == Reducer.COLLECT);
        this.order = Sorter.ascending(0, group.keys());
    }

    RowStream of(RowStream rows) {
        if (group.keys() == 0) {
            groups.put(new ArrayList<>(), accumulators());
        }
        Sorter late = new Sorter(workspace, order);
        rows.forEach(row -> {
            List<@Nullable Object> key = new ArrayList<>(row.subList(0, group.keys()));
            List<Accumulator> accumulators = groups.get(key);
            if (accumulators == null && room) {
                accumulators = accumulators();
                groups.put(key, accumulators);
                lease.add((long) ACCUMULATOR_BYTES * accumulators.size());
                // Groups that keep values leave most of the memory for those.
                room = lease.add(key) && (!keeps || workspace.isMostlyFree());
            }
            if (accumulators == null) {
                late.add(row);
            } else {
                add(row, accumulators);
            }
        });
        Sorter all = new Sorter(workspace, order);
        lease.release();
        values.release();
        for (var each = groups.entrySet().iterator(); each.hasNext(); each.remove()) {
            Map.Entry<List<@Nullable Object>, List<Accumulator>> entry = each.next();
            all.add(result(entry.getKey(), entry.getValue()));
        }
        return all.sort(late.sort(() -> null).runs(order, this::whole));
    }

    private RowStream whole(RowStream run) {
        List<Accumulator> accumulators = accumulators();
        List<@Nullable Object> first = Objects.requireNonNull(run.next());
        add(first, accumulators);
        run.forEach(row -> add(row, accumulators));
        values.release();
        return RowStream.of(List.of(result(first.subList(0, group.keys()), accumulators)));
    }

    private List<Accumulator> accumulators() {
        return group.folds().stream().map(Accumulator::new).toList();
    }

    private void add(List<@Nullable Object> row, List<Accumulator> accumulators) {
        int next = group.keys();
        for (Accumulator accumulator : accumulators) {
            long before = accumulator.kept();
            accumulator.add(row.get(next++));
            if (accumulator.kept() > before && !values.addAlone(VALUE_BYTES)) {
                throw workspace.full("the different values that DISTINCT aggregates and percentiles take in");
            }
        }
    }

    private static List<@Nullable Object> result(List<? extends @Nullable Object> key, List<Accumulator> accumulators) {
        List<@Nullable Object> row = new ArrayList<>(key);
        accumulators.forEach(accumulator -> row.add(accumulator.result()));
        return row;
    }
}
