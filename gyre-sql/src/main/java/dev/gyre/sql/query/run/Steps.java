package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.internal.io.IoConsumer;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.Plan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The server's work on a plan, as steps that can run anywhere and in any order: look literals up,
 * once a file; read a split; compute on it; and {@linkplain #merger merge} partial aggregates.
 * Immutable, so threads may share it.
 */
public final class Steps {
    /** A run that gives rows gives at most this many blocks, which is 256 MiB until they are compressed. */
    private static final long OUTPUT_BLOCKS = 16_384;

    private final Plan plan;
    private final Schema schema;
    private final RowProgram rows;
    private final ClearPass clear;
    private final List<Lookup> lookups;
    private final Merger merger;
    private final List<Integer> storedColumns;

    public Steps(Plan plan, Schema schema) {
        this.plan = plan;
        this.schema = schema;
        this.rows = new RowProgram(plan, schema);
        this.clear = new ClearPass(plan, rows.feeds());
        this.lookups = Lookup.all(rows.feeds(), schema);
        this.merger = new Merger(plan, rows);
        this.storedColumns = Stream.concat(rows.feeds().stream(), rows.copies().values().stream())
                .filter(Feed.Stored.class::isInstance)
                .map(feed -> ((Feed.Stored) feed).column())
                .distinct()
                .toList();
    }

    /** A split in memory, with its encrypted columns still seeded. */
    public static final class Loaded {
        private final int file;
        private final Collection<List<ClearPass.Row>> parts;
        private final Map<Feed.Stored, Ciphertext> stored = new HashMap<>();

        private Loaded(int file, Collection<List<ClearPass.Row>> parts) {
            this.file = file;
            this.parts = parts;
        }

        /** Some rows of a column, as slices that share its memory. */
        private Ciphertext gather(Feed.Stored feed, List<ClearPass.Row> rows) {
            Ciphertext all = Objects.requireNonNull(stored.get(feed));
            List<Ciphertext> runs = new ArrayList<>();
            for (int start = 0, end = 1; start < rows.size(); end++) {
                int last = rows.get(end - 1).index();
                if (end == rows.size() || rows.get(end).index() != last + 1) {
                    runs.add(all.slice(rows.get(start).index(), last + 1L));
                    start = end;
                }
            }
            return Ciphertext.concat(runs);
        }
    }

    public Plan plan() {
        return plan;
    }

    public Merger merger() {
        return merger;
    }

    /** The encrypted code of each literal in this file's dictionaries. */
    public Map<String, Ciphertext> lookUp(TableFile file, Runner runner) throws IOException {
        Map<String, Ciphertext> words = new HashMap<>();
        for (Lookup lookup : lookups) {
            words.putAll(runner.run(lookup.program(), Map.of(Lookup.HASHES, file.hashes(lookup.column()))));
        }
        return words;
    }

    /** Reads the columns that the query uses, and applies what is clear. */
    public Loaded read(TableFile file, Split split) throws IOException {
        Loaded loaded =
                new Loaded(batchFile(split), clear.partition(file, split).values());
        for (int column : storedColumns) {
            List<Ciphertext> values = new ArrayList<>();
            List<Ciphertext> presence = new ArrayList<>();
            for (int group = split.firstGroup(); group < split.endGroup(); group++) {
                ColumnData.Encrypted data = (ColumnData.Encrypted) file.read(group, column);
                values.add(data.values());
                if (data.present() != null) {
                    presence.add(data.present());
                }
            }
            loaded.stored.put(new Feed.Stored(column, false), Ciphertext.concat(values));
            if (!presence.isEmpty()) {
                loaded.stored.put(new Feed.Stored(column, true), Ciphertext.concat(presence));
            }
        }
        return loaded;
    }

    /**
     * Gives a split's rows in order, or one partial aggregate for each clear key in it.
     *
     * @param words what {@link #lookUp} gave for the split's file
     */
    public void compute(Loaded split, Map<String, Ciphertext> words, Runner runner, IoConsumer<Batch> sink)
            throws IOException {
        for (List<ClearPass.Row> part : split.parts) {
            for (List<ClearPass.Row> run : runs(part)) {
                Program program = rows.program();
                Map<String, Ciphertext> outputs =
                        program == null ? Map.of() : runner.run(program, inputs(split, run, words));
                List<Batch.Vector> columns = IntStream.range(0, plan.columns().size())
                        .mapToObj(column -> vector(column, split, run, outputs))
                        .toList();
                sink.accept(new Batch(split.file, plan.aggregates() ? plan.secretGroups() : run.size(), columns));
            }
        }
    }

    private Map<String, Ciphertext> inputs(Loaded split, List<ClearPass.Row> run, Map<String, Ciphertext> words) {
        Map<String, Ciphertext> inputs = new HashMap<>();
        for (Feed feed : rows.feeds()) {
            inputs.put(
                    feed.name(),
                    switch (feed) {
                        case Feed.Stored stored -> split.gather(stored, run);
                        case Feed.Word _ -> Objects.requireNonNull(words.get(feed.name()));
                        case Feed.Computed computed -> trivial(computed.type(), clear.values(computed.value(), run));
                        case Feed.Known known -> {
                            List<@Nullable Object> values = clear.values(known.value(), run);
                            values.replaceAll(value -> Values.of(value != null));
                            yield trivial(IntType.BOOLEAN, values);
                        }
                    });
        }
        return inputs;
    }

    /** A row that fails the encrypted filter may lie outside the type, and may wrap: it is masked. */
    private static Ciphertext trivial(IntType type, List<@Nullable Object> values) {
        List<BigInteger> numbers = new ArrayList<>(values.size());
        values.forEach(value -> numbers.add(value instanceof BigInteger number ? type.wrap(number) : BigInteger.ZERO));
        return Ciphertext.clear(type, numbers);
    }

    private Batch.Vector vector(int column, Loaded split, List<ClearPass.Row> run, Map<String, Ciphertext> outputs) {
        Feed.Stored copy = rows.copies().get(column);
        if (copy != null) {
            return new Batch.Secret(split.gather(copy, run));
        }
        int groups = plan.secretGroups();
        List<@Nullable Object> values = new ArrayList<>();
        switch (plan.columns().get(column)) {
            case Plan.Output output
            when output.secret() -> {
                return new Batch.Secret(Ciphertext.concat(IntStream.range(0, groups)
                        .mapToObj(group -> Objects.requireNonNull(outputs.get(RowProgram.output(column, group))))
                        .toList()));
            }
            case Plan.Value value -> values.addAll(clear.values(value.value(), run));
            case Plan.Measure measure -> {
                Object total = null;
                for (Object value : clear.values(measure.value(), run)) {
                    total = measure.reducer().combine(total, value);
                }
                values.add(total);
            }
            case Plan.ClearKey key ->
                values.addAll(Collections.nCopies(
                        groups, clear.values(key.value(), run.subList(0, 1)).getFirst()));
            case Plan.SecretKey _ ->
                IntStream.range(0, groups).forEach(group -> values.add(plan.candidate(column, group)));
        }
        return new Batch.Clear(values);
    }

    /** A partition as the runs of the row program that it takes, of even size. */
    List<List<ClearPass.Row>> runs(List<ClearPass.Row> part) {
        long most =
                plan.aggregates() || rows.blocks() == 0 ? Batch.MAX_ROWS : Math.max(1, OUTPUT_BLOCKS / rows.blocks());
        int size = Math.toIntExact(Math.ceilDiv(part.size(), Math.ceilDiv(part.size(), most)));
        return IntStream.iterate(0, start -> start < part.size(), start -> start + size)
                .mapToObj(start -> part.subList(start, Math.min(part.size(), start + size)))
                .toList();
    }

    /** Partial aggregates of different files merge only if they hold no codes. */
    int batchFile(Split split) {
        return plan.finish().dictionaries().isEmpty() ? 0 : split.file();
    }

    /** The encrypted blocks that are read for each row. */
    long inputBlocks() {
        return storedColumns.stream()
                .mapToLong(column -> schema.column(column).blocks())
                .sum();
    }

    RowProgram rows() {
        return rows;
    }

    ClearPass clear() {
        return clear;
    }

    List<Lookup> lookups() {
        return lookups;
    }
}
