package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.internal.io.IoConsumer;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/**
 * A query's work on one engine, for any of its splits. Reading, computing, and merging or writing overlap, so the
 * device does not wait for the disk; and memory does not grow with the number of splits.
 *
 * <p>Several machines share a query by taking some splits each. If it gives rows, their batches from {@link #run} go end
 * to end. If it aggregates, each gives a <em>partial</em>, with a batch for each clear key that it met; partials are
 * {@linkplain #merge merged} in any order, and the last is {@linkplain #deliver delivered}.
 */
public final class Execution {
    private final Steps steps;
    private final IntFunction<TableFile> files;
    private final Engine engine;
    private final Runner runner;

    /**
     * @param files the table's, by their place in it; only those of the given splits are asked for, and none is closed
     * @param done is told, one call at a time, how many bootstraps have been done in all
     */
    public Execution(Steps steps, IntFunction<TableFile> files, Engine engine, LongConsumer done) {
        steps.delivery(engine).check(engine);
        this.steps = steps;
        this.files = files;
        this.engine = engine;
        this.runner = new Runner(engine, steps.delivery(engine), done);
    }

    /** Gives the batches of the result of these splits, in order and one at a time, perhaps on another thread. */
    public void run(List<Split> splits, IoConsumer<Batch> sink) throws IOException {
        if (steps.plan().aggregates()) {
            deliver(aggregate(splits), sink);
        } else {
            compute(splits, sink, () -> {});
        }
    }

    /** The partial of these splits. */
    public List<Batch> aggregate(List<Split> splits) throws IOException {
        AtomicReference<List<Batch>> earlier = new AtomicReference<>(List.of());
        Map<Merger.Key, Batch> latest = new LinkedHashMap<>();
        IoConsumer<Batch> collect = batch -> latest.merge(
                steps.merger().key(batch),
                batch,
                (a, b) -> merge(List.of(a), List.of(b)).getFirst());
        compute(splits, collect, () -> {
            earlier.set(merge(earlier.get(), List.copyOf(latest.values())));
            latest.clear();
        });
        return earlier.get();
    }

    /** Two partials as one, under encryption. An empty list is the partial of no rows. */
    public List<Batch> merge(List<Batch> left, List<Batch> right) {
        return steps.merger().merge(left, right, runner);
    }

    /** Gives the batches of the result, from the partial of all splits. */
    public void deliver(List<Batch> partial, IoConsumer<Batch> sink) throws IOException {
        long most = steps.delivery(engine).batchRows(steps.rows().blocks(), 0);
        for (Batch batch : Batch.join(partial)) {
            for (int from = 0, to; from < batch.rows(); from = to) {
                to = (int) Math.min(batch.rows(), from + most);
                sink.accept(batch.slice(from, to).mapSecrets(runner::deliver));
            }
        }
    }

    private void compute(List<Split> splits, IoConsumer<Batch> sink, Runnable afterEachSplit) throws IOException {
        Program program = steps.rows().program();
        try (Pipeline<Batch> pipeline = new Pipeline<>(Overlap.of(engine))) {
            Map<String, Ciphertext> words = Map.of();
            int wordsFile = -1;
            for (Split split : splits) {
                TableFile file = files.apply(split.file());
                if (split.file() != wordsFile) {
                    words = steps.lookUp(file, runner);
                    wordsFile = split.file();
                }
                List<Piece> pieces = Piece.read(steps, file, split, words, engine);
                for (int i = 0; i < pieces.size(); i++) {
                    Piece piece = pieces.get(i);
                    boolean last = i == pieces.size() - 1;
                    IoConsumer<Batch> use = batch -> {
                        sink.accept(batch);
                        if (last) {
                            afterEachSplit.run();
                        }
                    };
                    if (program == null) {
                        // With no run to hide, a thread for each of many small groups would only cost time.
                        use.accept(piece.compute(runner));
                    } else {
                        long bytes = engine.cost(program, piece.rows()).peakMemory();
                        pipeline.submit(bytes, () -> piece.compute(runner), use);
                    }
                }
            }
            pipeline.drain();
        }
    }
}
