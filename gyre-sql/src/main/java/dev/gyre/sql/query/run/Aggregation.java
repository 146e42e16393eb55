package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.tfhe.scan.Total;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The aggregates so far that the server merges itself: the clear ones, and those in blocks. One thread uses it at a time. */
final class Aggregation {
    /** Partials merge when these are equal: the file of their codes, and their clear keys. */
    record Key(int file, List<@Nullable Object> values) {}

    private final PhysicalPlan physical;
    private final QueryPlan plan;

    /** For each key, the clear measures by their columns. A plan that has one has a single secret group. */
    private final Map<Key, Map<Integer, @Nullable Object>> clear = new LinkedHashMap<>();

    private final List<Integer> clearMeasures;
    private final Map<Method<?>, Merger<Key, List<Ciphertext>>> blocks = new LinkedHashMap<>();

    Aggregation(PhysicalPlan physical, Session session) {
        this.physical = physical;
        this.plan = physical.plan();
        this.clearMeasures = IntStream.range(0, plan.columns().size())
                .filter(column -> plan.columns().get(column) instanceof QueryPlan.Measure measure && !measure.secret())
                .boxed()
                .toList();
        physical.merges()
                .forEach((method, program) ->
                        blocks.put(method, new Merger<>((left, right) -> program.run(left, right, session))));
    }

    /** Adds a partition's clear measures. Every partition comes here once. */
    void addClear(int file, RowSet rows) {
        addClear(
                key(file, rows),
                column -> rows.values(plan.columns().get(column).value()));
    }

    private void addClear(Key key, IntFunction<List<@Nullable Object>> values) {
        Map<Integer, @Nullable Object> measures = clear.computeIfAbsent(key, _ -> new HashMap<>());
        for (int column : clearMeasures) {
            Reducer reducer = ((QueryPlan.Measure) plan.columns().get(column)).reducer();
            values.apply(column).forEach(value -> measures.put(column, reducer.combine(measures.get(column), value)));
        }
    }

    /** Adds what a method gave in blocks. */
    void addBlocks(int file, Method<?> method, Partial partial) {
        long groups = plan.secretGroups();
        long from = 0;
        for (RowSet rows : partial.rows()) {
            List<Ciphertext> values = new ArrayList<>();
            for (int column : method.columns()) {
                Batch.Secret all =
                        (Batch.Secret) Objects.requireNonNull(partial.columns().get(column));
                values.add(all.values().slice(from, from + groups));
            }
            Objects.requireNonNull(blocks.get(method)).add(key(file, rows), values);
            from += groups;
        }
    }

    /** Adds one of the {@link #batches} of another machine. */
    void add(Batch batch) {
        Key key = key(batch.file(), column -> batch.clear(column).getFirst());
        addClear(key, batch::clear);
        blocks.forEach((method, merger) ->
                merger.add(key, method.columns().stream().map(batch::secret).toList()));
    }

    /** A batch for each key, with all columns but those that left as totals; none if totals have said all. */
    List<Batch> batches() {
        if (!physical.needsMerging() && clearMeasures.isEmpty()) {
            return List.of();
        }
        return batches(key -> {
            Map<Integer, Batch.Vector> vectors = new HashMap<>();
            blocks.forEach((method, merger) -> {
                Iterator<Ciphertext> values =
                        Objects.requireNonNull(merger.finish().get(key)).iterator();
                method.columns().forEach(column -> vectors.put(column, new Batch.Secret(values.next())));
            });
            return vectors;
        });
    }

    /** A batch for each key, given its secret measures by their columns. */
    List<Batch> batches(Function<Key, Map<Integer, Batch.Vector>> secrets) {
        List<Batch> batches = new ArrayList<>();
        clear.forEach((key, measures) -> {
            Map<Integer, Batch.Vector> vectors = new HashMap<>(secrets.apply(key));
            measures.forEach((column, value) -> vectors.put(column, new Batch.Clear(Collections.singletonList(value))));
            batches.add(batch(List.of(key), vectors, List.of()));
        });
        return batches;
    }

    /** What a method gave in totals, as a batch of the result. */
    Batch totals(int file, Partial partial) {
        return batch(
                partial.rows().stream().map(rows -> key(file, rows)).toList(), partial.columns(), partial.totals());
    }

    /** Puts the values that each group stands for beside some of its measures. */
    private Batch batch(List<Key> keys, Map<Integer, Batch.Vector> measures, List<Total> totals) {
        int groups = plan.secretGroups();
        List<Batch.Vector> vectors = new ArrayList<>();
        for (int column = 0, clearKey = 0; column < plan.columns().size(); column++) {
            if (plan.columns().get(column) instanceof QueryPlan.Measure) {
                vectors.add(measures.getOrDefault(column, Batch.ABSENT));
                continue;
            }
            boolean isClear = plan.columns().get(column) instanceof QueryPlan.ClearKey;
            List<@Nullable Object> values = new ArrayList<>();
            for (Key key : keys) {
                for (int group = 0; group < groups; group++) {
                    values.add(isClear ? key.values().get(clearKey) : plan.candidate(column, group));
                }
            }
            vectors.add(new Batch.Clear(values));
            clearKey += isClear ? 1 : 0;
        }
        return new Batch(keys.getFirst().file(), Math.multiplyExact(keys.size(), groups), vectors, totals);
    }

    private Key key(int file, RowSet rows) {
        return key(
                file,
                column -> rows.slice(0, 1)
                        .values(plan.columns().get(column).value())
                        .getFirst());
    }

    private Key key(int file, IntFunction<@Nullable Object> valueOfColumn) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int column = 0; column < plan.columns().size(); column++) {
            if (plan.columns().get(column) instanceof QueryPlan.ClearKey) {
                values.add(valueOfColumn.apply(column));
            }
        }
        return new Key(file, values);
    }
}
