package dev.gyre.spark.internal;

import dev.gyre.internal.Access;
import dev.gyre.internal.io.IoConsumer;
import dev.gyre.internal.io.KeyId;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.run.Execution;
import dev.gyre.sql.query.run.Split;
import dev.gyre.sql.query.run.Steps;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.SerializableConfiguration;

/**
 * The executors' side of a query.
 *
 * @param folder that of its {@link Scratch}, which no other query has
 * @param bootstraps what each task took; Spark adds up one attempt of each
 */
record Worker(
        Blueprint blueprint,
        List<Part> parts,
        Path folder,
        SharedKey key,
        long memoryLimit,
        SerializableConfiguration hadoop,
        LongAccumulator bootstraps)
        implements Serializable {
    private record Planned(Steps steps, KeyId tableKey) {}

    private static final int PLANS_KEPT = 4;

    /** The latest queries, by their folders. Their compiled programs hang on the steps. */
    private static final SequencedMap<Path, Planned> PLANS = new LinkedHashMap<>();

    /** Returns the name of the file that it wrote. */
    String run(Task task) throws IOException {
        TaskContext context = TaskContext.get();
        AtomicLong done = new AtomicLong();
        LongConsumer listener = count -> {
            done.set(count);
            if (context.isInterrupted()) {
                throw new TaskKilledException("cancelled");
            }
        };
        try (PartReader reader = new PartReader(hadoop.value())) {
            Planned planned = plan(reader);
            Map<Integer, TableFile> files = open(task, reader);
            Scratch scratch = new Scratch(
                    Place.of(folder.toString(), folder, hadoop.value()),
                    planned.steps().plan().finish().columns());
            String written = Engines.with(key, Engines.devices(context.resourcesJMap()), memoryLimit, engine -> {
                Execution execution = new Execution(
                        planned.steps(), file -> Objects.requireNonNull(files.get(file)), engine, listener);
                return scratch.write(
                        planned.tableKey().and(Access.keyId(engine)), sink -> compute(task, execution, scratch, sink));
            });
            bootstraps.add(done.get());
            return written;
        }
    }

    private static void compute(Task task, Execution execution, Scratch scratch, IoConsumer<Batch> sink)
            throws IOException {
        switch (task) {
            case Task.Scan scan when scan.delivers() -> execution.run(scan.splits(), sink);
            case Task.Scan scan -> pass(execution.aggregate(scan.splits()), sink);
            case Task.Merge merge when merge.delivers() -> execution.deliver(merge(merge, execution, scratch), sink);
            case Task.Merge merge -> pass(merge(merge, execution, scratch), sink);
        }
    }

    private static List<Batch> merge(Task.Merge task, Execution execution, Scratch scratch) throws IOException {
        List<Batch> merged = List.of();
        for (String name : task.partials()) {
            List<Batch> partial = new ArrayList<>();
            scratch.read(name, partial::add);
            merged = execution.merge(merged, partial);
        }
        return merged;
    }

    private static void pass(List<Batch> partial, IoConsumer<Batch> sink) throws IOException {
        for (Batch batch : partial) {
            sink.accept(batch);
        }
    }

    private Map<Integer, TableFile> open(Task task, PartReader reader) throws IOException {
        Map<Integer, TableFile> files = new HashMap<>();
        if (task instanceof Task.Scan scan) {
            for (Split split : scan.splits()) {
                if (!files.containsKey(split.file())) {
                    files.put(split.file(), reader.table(parts.get(split.file())));
                }
            }
        }
        return files;
    }

    private Planned plan(PartReader reader) throws IOException {
        synchronized (PLANS) {
            Planned planned = PLANS.get(folder);
            if (planned == null) {
                TableFile first = reader.table(parts.getFirst());
                planned = new Planned(blueprint.steps(first.schema()), first.keyId());
            }
            PLANS.putLast(folder, planned);
            if (PLANS.size() > PLANS_KEPT) {
                PLANS.pollFirstEntry();
            }
            return planned;
        }
    }
}
