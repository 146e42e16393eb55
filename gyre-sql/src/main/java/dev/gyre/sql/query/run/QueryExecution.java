package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.spi.Engines;
import dev.gyre.spi.Scans;
import dev.gyre.sql.query.bootstrap.BootstrapMethod;
import dev.gyre.sql.query.method.DictionaryLookup;
import dev.gyre.sql.query.method.JoinedTables;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.method.SplitRows;
import dev.gyre.sql.query.method.Task;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/**
 * A query's work on one engine, for any of its splits. Memory does not grow with the number of splits.
 *
 * <p>Several machines share a query by taking some splits each, and their batches go end to end. If the plan
 * {@linkplain PhysicalPlan#needsMerging needs merging}, each instead keeps its batches undelivered; those are
 * {@linkplain #merge merged} in any order, and the last merge delivers.
 */
public final class QueryExecution {
    private final PhysicalPlan physical;
    private final QueryPlan plan;
    private final IntFunction<TableFile> files;
    private final JoinedTables joined;
    private final Session session;

    /**
     * @param files the table's, by their place in it; only those of the given splits are asked for, and none is closed
     * @param done is told, one call at a time, how much {@linkplain dev.gyre.sql.query.method.QueryCost#work work} is done in all
     */
    public QueryExecution(
            PhysicalPlan physical,
            IntFunction<TableFile> files,
            JoinedTables joined,
            Engine engine,
            LongConsumer done) {
        this.joined = joined;
        this.physical = physical;
        this.plan = physical.plan();
        this.files = files;
        this.session = new Session(engine, physical.context().delivery(), done);
    }

    /** The bootstraps that have run. */
    public long bootstraps() {
        return session.bootstraps();
    }

    /** Gives the batches of these splits, in order and one at a time, perhaps on another thread. */
    public void run(List<Split> splits, boolean deliver, Batch.Sink sink) throws IOException {
        ClearPass clear = new ClearPass(plan);
        Aggregation aggregation = new Aggregation(physical, session);
        try (Pipeline pipeline = new Pipeline(session.engine())) {
            // The keys go to the devices while the first rows are read.
            pipeline.submit(0, Executors.callable(this::preload), _ -> {});
            Map<String, Ciphertext> codes = Map.of();
            TableFile file = null;
            for (Split split : splits) {
                pipeline.awaitRoomToRead();
                if (file == null || !file.equals(files.apply(split.file()))) {
                    file = files.apply(split.file());
                    codes = lookUp(file);
                }
                SplitRows rows = new SplitRows(
                        file, split, List.copyOf(clear.partition(file, split).values()), codes, joined);
                if (plan.aggregates()) {
                    // The pipeline's thread adds only blocks, which are kept apart from the clear measures.
                    rows.partitions().forEach(partition -> aggregation.addClear(physical.batchFile(split), partition));
                }
                for (Method<?> method : physical.methods()) {
                    submit(method, rows, pipeline, aggregation, sink);
                }
            }
            pipeline.drain();
        }
        finish(aggregation, deliver, sink);
    }

    /** Batches like those that {@link #run} gives if all is in blocks, with zeros for what is encrypted. It computes nothing. */
    public List<Batch> outline(List<Split> splits) throws IOException {
        ClearPass clear = new ClearPass(plan);
        Aggregation aggregation = new Aggregation(physical, session);
        List<Batch> batches = new ArrayList<>();
        for (Split split : splits) {
            for (RowSet rows : clear.partition(files.apply(split.file()), split).values()) {
                if (plan.aggregates()) {
                    aggregation.addClear(0, rows);
                } else {
                    batches.add(rows(0, new Partial(List.of(rows), zeros(rows.size()), List.of())));
                }
            }
        }
        return plan.aggregates() ? aggregation.batches(_ -> zeros(plan.secretGroups())) : batches;
    }

    private Map<Integer, Batch.Vector> zeros(int rows) {
        Map<Integer, Batch.Vector> zeros = new HashMap<>();
        physical.blockTypes()
                .forEach((column, type) -> zeros.put(column, new Batch.Secret(Ciphertext.clear(type, new long[rows]))));
        return zeros;
    }

    /** Merges the undelivered batches of earlier runs and merges. */
    public void merge(Batch.Source undelivered, boolean deliver, Batch.Sink sink) throws IOException {
        Aggregation aggregation = new Aggregation(physical, session);
        undelivered.forEach(batch -> {
            if (batch.hasFields()) {
                sink.accept(batch);
            } else {
                aggregation.add(batch);
            }
        });
        finish(aggregation, deliver, sink);
    }

    private void preload() {
        for (Method<?> method : physical.methods()) {
            if (physical.isScan(method)) {
                Scans.preload(session.engine());
            }
            if (physical.isScan(method) ? method.givesBlocks() : !BootstrapMethod.onlyCopies(plan, method.columns())) {
                Engines.preload(session.engine());
            }
        }
    }

    private Map<String, Ciphertext> lookUp(TableFile file) throws IOException {
        Map<String, Ciphertext> codes = new HashMap<>();
        for (Method<?> method : physical.methods()) {
            for (DictionaryLookup lookup : method.lookups()) {
                codes.putAll(lookup.run(file, joined, session));
            }
        }
        return codes;
    }

    private <D> void submit(
            Method<D> method, SplitRows rows, Pipeline pipeline, Aggregation aggregation, Batch.Sink sink)
            throws IOException {
        D data = method.read(rows, session);
        int file = physical.batchFile(rows.split());
        for (Task<D> task : method.tasks(rows.shape(), session.engine())) {
            pipeline.submit(task.cost().memoryBytes(), () -> task.compute().apply(data, session), partials -> {
                for (Partial partial : partials) {
                    if (!plan.aggregates()) {
                        sink.accept(rows(file, partial));
                    } else if (method.givesBlocks()) {
                        aggregation.addBlocks(file, method, partial);
                    } else {
                        sink.accept(aggregation.totals(file, partial));
                    }
                }
            });
        }
    }

    /** Puts the clear columns beside the secret ones. */
    private Batch rows(int file, Partial partial) {
        RowSet rows = partial.rows().getFirst();
        List<Batch.Vector> vectors = new ArrayList<>();
        for (QueryPlan.Column column : plan.columns()) {
            Batch.Vector secret = partial.columns().get(vectors.size());
            vectors.add(secret != null ? secret : new Batch.Clear(rows.values(column.value())));
        }
        return new Batch(file, rows.size(), vectors, partial.totals());
    }

    private void finish(Aggregation aggregation, boolean deliver, Batch.Sink sink) throws IOException {
        List<Batch> batches = aggregation.batches();
        if (!deliver) {
            for (Batch batch : batches) {
                sink.accept(batch);
            }
            return;
        }
        int most = physical.context().delivery().batchRows(physical.mergedTypes(), List.of());
        for (Batch batch : Batch.join(batches)) {
            for (int from = 0; from < batch.rows(); from += most) {
                sink.accept(
                        batch.slice(from, Math.min(batch.rows(), from + most)).mapSecrets(session::deliverComputed));
            }
        }
    }
}
