package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.Plan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a split that go through the row program in one run. They passed the clear filter, and share their clear keys. */
final class Piece {
    /** A split in memory, with its encrypted columns still seeded, and the codes of the literals in its file. */
    private record Loaded(int file, Map<Feed.Stored, Ciphertext> stored, Map<String, Ciphertext> words) {}

    private final Steps steps;
    private final Loaded split;
    private final List<ClearPass.Row> rows;

    private Piece(Steps steps, Loaded split, List<ClearPass.Row> rows) {
        this.steps = steps;
        this.split = split;
        this.rows = rows;
    }

    /** Reads the columns of a split that the query uses, and applies what is clear. */
    static List<Piece> read(Steps steps, TableFile file, Split split, Map<String, Ciphertext> words, Engine engine)
            throws IOException {
        Map<Feed.Stored, Ciphertext> stored = new HashMap<>();
        for (int column : steps.storedColumns()) {
            List<Ciphertext> values = new ArrayList<>();
            List<Ciphertext> presence = new ArrayList<>();
            for (int group = split.firstGroup(); group < split.endGroup(); group++) {
                ColumnData.Encrypted data = (ColumnData.Encrypted) file.read(group, column);
                values.add(data.values());
                if (data.present() != null) {
                    presence.add(data.present());
                }
            }
            stored.put(new Feed.Stored(column, false), Ciphertext.concat(values));
            if (!presence.isEmpty()) {
                stored.put(new Feed.Stored(column, true), Ciphertext.concat(presence));
            }
        }
        Loaded loaded = new Loaded(steps.batchFile(split), stored, words);
        List<Piece> pieces = new ArrayList<>();
        for (List<ClearPass.Row> partition :
                steps.clear().partition(file, split).values()) {
            int start = 0;
            for (int length : steps.runs(partition.size(), engine).toArray()) {
                pieces.add(new Piece(steps, loaded, partition.subList(start, start + length)));
                start += length;
            }
        }
        if (steps.plan().aggregates()) {
            // Runs of one length share a compiled plan, and only the latest few plans are kept.
            pieces.sort(Comparator.comparingInt(Piece::rows));
        }
        return pieces;
    }

    int rows() {
        return rows.size();
    }

    /** These rows as the result holds them, or their partial aggregate. */
    Batch compute(Runner runner) {
        Plan plan = steps.plan();
        Program program = steps.rows().program();
        Map<String, Ciphertext> outputs = program == null
                ? Map.of()
                : plan.aggregates() ? runner.run(program, inputs()) : runner.deliver(program, inputs());
        List<Batch.Vector> columns = new ArrayList<>();
        for (int column = 0; column < plan.columns().size(); column++) {
            Feed.Stored copy = steps.rows().copies().get(column);
            columns.add(copy == null ? vector(column, outputs) : new Batch.Secret(runner.deliver(gather(copy))));
        }
        return new Batch(split.file(), plan.aggregates() ? plan.secretGroups() : rows.size(), columns);
    }

    private Map<String, Ciphertext> inputs() {
        Map<String, Ciphertext> inputs = new HashMap<>();
        steps.rows().feeds().forEach(feed -> inputs.put(feed.name(), input(feed)));
        return inputs;
    }

    private Ciphertext input(Feed feed) {
        return switch (feed) {
            case Feed.Stored stored -> gather(stored);
            case Feed.Word _ -> Objects.requireNonNull(split.words().get(feed.name()));
            case Feed.Computed computed ->
                trivial(computed.type(), steps.clear().values(computed.value(), rows));
            case Feed.Known known -> {
                List<@Nullable Object> values = steps.clear().values(known.value(), rows);
                values.replaceAll(value -> Values.of(value != null));
                yield trivial(IntType.BOOLEAN, values);
            }
        };
    }

    /** These rows of a column, as slices that share its memory. */
    private Ciphertext gather(Feed.Stored feed) {
        Ciphertext all = Objects.requireNonNull(split.stored().get(feed));
        List<Ciphertext> stretches = new ArrayList<>();
        for (int start = 0, end = 1; start < rows.size(); end++) {
            int last = rows.get(end - 1).index();
            if (end == rows.size() || rows.get(end).index() != last + 1) {
                stretches.add(all.slice(rows.get(start).index(), last + 1L));
                start = end;
            }
        }
        return Ciphertext.concat(stretches);
    }

    /** A row that fails the encrypted filter may lie outside the type, and may wrap: it is masked. */
    private static Ciphertext trivial(IntType type, List<@Nullable Object> values) {
        List<BigInteger> numbers = new ArrayList<>(values.size());
        values.forEach(value -> numbers.add(value instanceof BigInteger number ? type.wrap(number) : BigInteger.ZERO));
        return Ciphertext.clear(type, numbers);
    }

    private Batch.Vector vector(int column, Map<String, Ciphertext> outputs) {
        Plan plan = steps.plan();
        ClearPass clear = steps.clear();
        int groups = plan.secretGroups();
        List<@Nullable Object> values = new ArrayList<>();
        switch (plan.columns().get(column)) {
            case Plan.Output output
            when output.secret() -> {
                return new Batch.Secret(Ciphertext.concat(IntStream.range(0, groups)
                        .mapToObj(group -> Objects.requireNonNull(outputs.get(RowProgram.output(column, group))))
                        .toList()));
            }
            case Plan.Value value -> values.addAll(clear.values(value.value(), rows));
            case Plan.Measure measure -> {
                Object total = null;
                for (Object value : clear.values(measure.value(), rows)) {
                    total = measure.reducer().combine(total, value);
                }
                values.add(total);
            }
            case Plan.ClearKey key ->
                values.addAll(Collections.nCopies(
                        groups, clear.values(key.value(), rows.subList(0, 1)).getFirst()));
            case Plan.SecretKey _ ->
                IntStream.range(0, groups).forEach(group -> values.add(plan.candidate(column, group)));
        }
        return new Batch.Clear(values);
    }
}
