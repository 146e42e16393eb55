package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.ResultWriter;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One run of a query on one engine. While a split computes, the next is read and the last one's rows
 * are written, so the device does not wait for the disk and memory does not grow with the table.
 */
public final class Execution {
    private final Steps steps;
    private final Survey survey;
    private final List<TableFile> files;
    private final Engine engine;
    private final Progress progress;
    private final long total;
    private final Map<Merger.Key, Batch> partials = new LinkedHashMap<>();
    private long done;

    public Execution(Steps steps, Survey survey, List<TableFile> files, Engine engine, Progress progress) {
        this.steps = steps;
        this.survey = survey;
        this.files = files;
        this.engine = engine;
        this.progress = progress;
        this.total = Bill.of(steps, survey, files, engine::cost).total().bootstraps();
    }

    public void run(ResultWriter writer) throws IOException {
        List<Split> splits = survey.splits();
        try (Errand<Steps.Loaded> reading = new Errand<>();
                Errand<Batch> writing = new Errand<>()) {
            Map<String, Ciphertext> words = Map.of();
            for (int i = 0; i < splits.size(); i++) {
                Split split = splits.get(i);
                Steps.Loaded loaded = i == 0 ? read(split) : reading.await();
                if (i + 1 < splits.size()) {
                    Split next = splits.get(i + 1);
                    reading.start(() -> read(next));
                }
                if (i == 0 || split.file() != splits.get(i - 1).file()) {
                    words = steps.lookUp(files.get(split.file()), this::run);
                }
                steps.compute(loaded, words, this::run, batch -> {
                    if (steps.plan().aggregates()) {
                        partials.merge(
                                steps.merger().key(batch),
                                batch,
                                (a, b) -> steps.merger().merge(a, b, this::run));
                    } else {
                        writing.start(() -> write(batch, writer));
                    }
                });
            }
            writing.finish();
        }
        for (Batch batch : Batch.join(new ArrayList<>(partials.values()))) {
            write(batch, writer);
        }
    }

    private Steps.Loaded read(Split split) throws IOException {
        return steps.read(files.get(split.file()), split);
    }

    private Batch write(Batch batch, ResultWriter writer) throws IOException {
        writer.write(batch);
        return batch;
    }

    private Map<String, Ciphertext> run(Program program, Map<String, Ciphertext> inputs) {
        long before = done;
        AtomicLong count = new AtomicLong();
        Map<String, Ciphertext> outputs = engine.run(program, inputs, (part, whole) -> {
            count.set(whole);
            progress.report(before + part, total);
        });
        done += count.get();
        return outputs;
    }
}
