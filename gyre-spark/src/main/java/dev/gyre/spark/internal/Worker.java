package dev.gyre.spark.internal;

import dev.gyre.runtime.DeviceException;
import dev.gyre.sql.query.method.JoinedTables;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.run.PhysicalPlan;
import dev.gyre.sql.query.run.PlanFile;
import dev.gyre.sql.query.run.QueryExecution;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.LongConsumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.SerializableConfiguration;

/**
 * The executors' side of a query.
 *
 * @param plan as {@link PlanFile} stores it
 * @param joined the parts of the tables whose encrypted columns it joins, by their places in the statement
 * @param folder that of its {@link ScratchFolder}, which no other query has
 * @param bootstraps what each task took; Spark adds up one attempt of each
 */
@SuppressWarnings("ArrayRecordComponent") // It is only sent, never compared.
record Worker(
        byte[] plan,
        List<Part> parts,
        Map<Integer, List<Part>> joined,
        Path folder,
        SharedKey key,
        long memoryLimit,
        SerializableConfiguration hadoop,
        LongAccumulator bootstraps)
        implements Serializable {

    private static final int PLANS_KEPT = 4;

    /** The latest fragments, by their stored plans, of which no two are equal. An engine keeps its compiled programs only while their plans live. */
    private static final SequencedMap<ByteBuffer, PhysicalPlan> PLANS = new LinkedHashMap<>();

    /** Returns the name of the file that it wrote. */
    String run(SparkTask task) throws IOException {
        TaskContext context = TaskContext.get();
        LongConsumer listener = _ -> {
            if (context.isInterrupted()) {
                throw new TaskKilledException("cancelled");
            }
        };
        try (PartReader reader = new PartReader(hadoop.value())) {
            TableFile first = reader.table(parts.getFirst());
            PhysicalPlan physical = compiled(first);
            Map<Integer, TableFile> files = open(task, reader);
            Map<Integer, Table> others = new HashMap<>();
            for (Map.Entry<Integer, List<Part>> other : joined.entrySet()) {
                others.put(other.getKey(), Table.open(other.getValue(), reader::table));
            }
            ScratchFolder scratch = new ScratchFolder(
                    Place.of(folder.toString(), folder, hadoop.value()),
                    physical.plan().columns().size());
            return ExecutorEngines.with(key, ExecutorEngines.devices(context.resourcesJMap()), memoryLimit, engine -> {
                QueryExecution execution = new QueryExecution(
                        physical,
                        file -> Objects.requireNonNull(files.get(file)),
                        new JoinedTables(others),
                        engine,
                        listener);
                String written = scratch.write(first, engine, sink -> compute(task, execution, scratch, sink));
                bootstraps.add(execution.bootstraps());
                return written;
            });
        } catch (DeviceException.Fatal e) {
            // Every retry here would fail alike. Spark ends an executor whose task throws an error of the JVM's, and
            // gives the task to another. A local master's executor is the caller's own process.
            if (SparkSettings.isLocal(SparkEnv.get().conf())) {
                throw e;
            }
            throw new InternalError(e.getMessage(), e);
        }
    }

    private static void compute(SparkTask task, QueryExecution execution, ScratchFolder scratch, Batch.Sink sink)
            throws IOException {
        switch (task) {
            case SparkTask.Scan scan -> execution.run(scan.splits(), scan.delivers(), sink);
            case SparkTask.Merge merge ->
                execution.merge(
                        partials -> {
                            for (String name : merge.partials()) {
                                scratch.read(name, partials);
                            }
                        },
                        merge.delivers(),
                        sink);
        }
    }

    private Map<Integer, TableFile> open(SparkTask task, PartReader reader) throws IOException {
        Map<Integer, TableFile> files = new HashMap<>();
        if (task instanceof SparkTask.Scan scan) {
            for (Split split : scan.splits()) {
                if (!files.containsKey(split.file())) {
                    // A part stands in the list once for each of its segments.
                    Part part = parts.get(split.file());
                    int place = parts.indexOf(part);
                    for (TableFile segment : reader.table(part).segments()) {
                        files.put(place++, segment);
                    }
                }
            }
        }
        return files;
    }

    private PhysicalPlan compiled(TableFile first) throws IOException {
        synchronized (PLANS) {
            PhysicalPlan planned = PLANS.get(ByteBuffer.wrap(plan));
            if (planned == null) {
                planned = PlanFile.read(plan, first);
            }
            PLANS.putLast(ByteBuffer.wrap(plan), planned);
            if (PLANS.size() > PLANS_KEPT) {
                PLANS.pollFirstEntry();
            }
            return planned;
        }
    }
}
