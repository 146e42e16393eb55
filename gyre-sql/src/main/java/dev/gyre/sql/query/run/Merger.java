package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.EncInt;
import dev.gyre.Program;
import dev.gyre.Tracer;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.plan.Plan;
import dev.gyre.sql.query.result.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Merges partial aggregates, two at a time and all their common groups in one run. Every partial has the types of the
 * whole table's, so a merge of merges is a partial too, and no sum can wrap.
 */
final class Merger {
    /** Batches merge when these are equal: the file of their codes, and their clear keys. */
    record Key(int file, List<@Nullable Object> values) {}

    private record Pair(Batch left, Batch right) {}

    private final Plan plan;
    private final List<Integer> secret;
    private final @Nullable Program program;

    Merger(Plan plan, RowProgram rows) {
        this.plan = plan;
        this.secret = plan.aggregates() ? rows.computed() : List.of();
        this.program = secret.isEmpty() ? null : Program.trace(p -> trace(p, rows));
    }

    /** Null if nothing encrypted is aggregated. */
    @Nullable
    Program program() {
        return program;
    }

    /** A batch for each key of either partial, the left one's first. */
    List<Batch> merge(List<Batch> left, List<Batch> right, Runner runner) {
        Map<Key, Batch> merged = new LinkedHashMap<>();
        left.forEach(batch -> merged.put(key(batch), batch));
        List<Pair> pairs = new ArrayList<>();
        for (Batch batch : right) {
            Batch earlier = merged.putIfAbsent(key(batch), batch);
            if (earlier != null) {
                pairs.add(new Pair(earlier, batch));
            }
        }
        Map<String, Ciphertext> outputs =
                program == null || pairs.isEmpty() ? Map.of() : runner.run(program, inputs(pairs));
        long firstRow = 0;
        for (Pair pair : pairs) {
            merged.put(key(pair.left()), combine(pair, outputs, firstRow));
            firstRow += pair.left().rows();
        }
        return List.copyOf(merged.values());
    }

    private void trace(Tracer p, RowProgram rows) {
        for (int column : secret) {
            EncInt left = p.input("left" + column, rows.type(column));
            EncInt right = p.input("right" + column, rows.type(column));
            EncInt merged = switch (reducer(column)) {
                case SUM -> left.add(right);
                case MIN -> left.min(right);
                case MAX -> left.max(right);
            };
            p.output("merged" + column, merged);
        }
    }

    private Map<String, Ciphertext> inputs(List<Pair> pairs) {
        Map<String, Ciphertext> inputs = new HashMap<>();
        for (int column : secret) {
            inputs.put("left" + column, concat(pairs, Pair::left, column));
            inputs.put("right" + column, concat(pairs, Pair::right, column));
        }
        return inputs;
    }

    private static Ciphertext concat(List<Pair> pairs, Function<Pair, Batch> side, int column) {
        return Ciphertext.concat(
                pairs.stream().map(side).map(batch -> batch.secret(column)).toList());
    }

    /** A pair as one batch, whose encrypted measures are the program's outputs from {@code firstRow} on. */
    private Batch combine(Pair pair, Map<String, Ciphertext> outputs, long firstRow) {
        Batch left = pair.left();
        List<Batch.Vector> columns = new ArrayList<>(left.columns());
        for (int column = 0; column < columns.size(); column++) {
            if (secret.contains(column)) {
                Ciphertext all = Objects.requireNonNull(outputs.get("merged" + column));
                columns.set(column, new Batch.Secret(all.slice(firstRow, firstRow + left.rows())));
            } else if (plan.columns().get(column) instanceof Plan.Measure) {
                List<@Nullable Object> total = new ArrayList<>();
                total.add(reducer(column)
                        .combine(
                                left.clear(column).getFirst(),
                                pair.right().clear(column).getFirst()));
                columns.set(column, new Batch.Clear(total));
            }
        }
        return new Batch(left.file(), left.rows(), columns);
    }

    Key key(Batch batch) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int column = 0; column < plan.columns().size(); column++) {
            if (plan.columns().get(column) instanceof Plan.ClearKey) {
                values.add(batch.clear(column).getFirst());
            }
        }
        return new Key(batch.file(), values);
    }

    private Reducer reducer(int column) {
        return ((Plan.Measure) plan.columns().get(column)).reducer();
    }
}
