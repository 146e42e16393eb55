package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.EncInt;
import dev.gyre.Program;
import dev.gyre.sql.query.plan.Plan;
import dev.gyre.sql.query.result.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Merges partial aggregates, two at a time and all their groups at once. Every partial has the
 * types of the whole table's, so a merge of merges is a partial too, and no sum can wrap.
 */
public final class Merger {
    /** Partials merge when these are equal: the file of their codes, and their clear keys. */
    public record Key(int file, List<@Nullable Object> values) {}

    private final Plan plan;
    private final List<Integer> secret;
    private final @Nullable Program program;

    Merger(Plan plan, RowProgram rows) {
        this.plan = plan;
        this.secret = plan.aggregates() ? rows.computed() : List.of();
        this.program = secret.isEmpty()
                ? null
                : Program.trace(p -> {
                    for (int column : secret) {
                        EncInt a = p.input("a" + column, rows.type(column));
                        EncInt b = p.input("b" + column, rows.type(column));
                        p.output(
                                "merged" + column,
                                switch (((Plan.Measure) plan.columns().get(column)).reducer()) {
                                    case SUM -> a.add(b);
                                    case MIN -> a.min(b);
                                    case MAX -> a.max(b);
                                });
                    }
                });
    }

    public Key key(Batch partial) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int column = 0; column < plan.columns().size(); column++) {
            if (plan.columns().get(column) instanceof Plan.ClearKey) {
                values.add(partial.clear(column).getFirst());
            }
        }
        return new Key(partial.file(), values);
    }

    /** Two partials of equal {@link #key} as one. */
    public Batch merge(Batch a, Batch b, Runner runner) {
        Map<String, Ciphertext> inputs = new HashMap<>();
        for (int column : secret) {
            inputs.put("a" + column, a.secret(column));
            inputs.put("b" + column, b.secret(column));
        }
        Map<String, Ciphertext> merged = program == null ? Map.of() : runner.run(program, inputs);
        List<Batch.Vector> columns = new ArrayList<>(a.columns());
        for (int column = 0; column < columns.size(); column++) {
            if (secret.contains(column)) {
                columns.set(column, new Batch.Secret(Objects.requireNonNull(merged.get("merged" + column))));
            } else if (plan.columns().get(column) instanceof Plan.Measure measure) {
                List<@Nullable Object> total = new ArrayList<>();
                total.add(measure.reducer()
                        .combine(a.clear(column).getFirst(), b.clear(column).getFirst()));
                columns.set(column, new Batch.Clear(total));
            }
        }
        return new Batch(a.file(), a.rows(), columns);
    }

    /** Null if nothing encrypted is aggregated. */
    @Nullable
    Program program() {
        return program;
    }
}
