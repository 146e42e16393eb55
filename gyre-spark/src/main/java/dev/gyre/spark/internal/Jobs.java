package dev.gyre.spark.internal;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.runtime.DeviceException;
import dev.gyre.sql.query.method.Split;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.LongAccumulator;

/** A query's Spark jobs: one over the table, and then one for each level of the tree that merges its aggregates. */
final class Jobs {
    /** So many tasks for each core let faster executors take more. */
    private static final int TASKS_PER_CORE = 4;

    /** The most splits in a task, and so the most that is lost with one. */
    private static final int MOST_SPLITS = 16;

    /** The partials that one task merges. */
    private static final int FAN_IN = 4;

    private final JavaSparkContext spark;
    private final Worker worker;
    private final Progress progress;
    private final LongAccumulator done = new LongAccumulator();
    private long total;

    /** Progress is in tasks. */
    Jobs(JavaSparkContext spark, Worker worker, Progress progress) {
        this.spark = spark;
        this.worker = worker;
        this.progress = progress;
        spark.sc().register(done);
    }

    /** How many tasks keep the cluster busy. */
    static long wanted(JavaSparkContext spark) {
        return (long) TASKS_PER_CORE * spark.defaultParallelism();
    }

    /** Returns the names of the files that hold the result's batches, in order. */
    List<String> run(List<Split> splits, boolean aggregates, Scratch scratch) throws IOException {
        int each = Math.clamp(splits.size() / wanted(spark), 1, MOST_SPLITS);
        List<SparkTask> scans = tasks(splits, each, (some, all) -> new SparkTask.Scan(some, all || !aggregates));
        total = scans.size() + (aggregates ? merges(scans.size()) : 0);
        List<String> files = job(scans);
        while (aggregates && files.size() > 1) {
            List<String> partials = files;
            files = job(tasks(partials, FAN_IN, SparkTask.Merge::new));
            for (String partial : partials) {
                scratch.delete(partial);
            }
        }
        return files;
    }

    private static long merges(long partials) {
        long next = Math.ceilDiv(partials, FAN_IN);
        return partials > 1 ? next + merges(next) : 0;
    }

    /** A task for each run of neighbours, which is told whether it has all of them. */
    private static <T> List<SparkTask> tasks(List<T> items, int each, BiFunction<List<T>, Boolean, SparkTask> task) {
        return items.stream()
                .gather(Gatherers.windowFixed(each))
                .map(some -> task.apply(some, some.size() == items.size()))
                .toList();
    }

    private List<String> job(List<SparkTask> tasks) throws IOException {
        Future<List<String>> job = submit(spark, worker, tasks, done);
        try {
            while (true) {
                progress.report(done.sum(), total);
                try {
                    List<String> files = job.get(1, TimeUnit.SECONDS);
                    progress.report(done.sum(), total);
                    return files;
                } catch (TimeoutException _) {
                    // Time for another report.
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the query was interrupted");
        } catch (ExecutionException e) {
            throw failure(e);
        } finally {
            job.cancel(true);
        }
    }

    /** Only numbers and strings are data to Spark, so that its serializer does not matter. */
    private static Future<List<String>> submit(
            JavaSparkContext spark, Worker worker, List<SparkTask> tasks, LongAccumulator done) {
        return spark.parallelize(IntStream.range(0, tasks.size()).boxed().toList(), tasks.size())
                .map(index -> {
                    String file = worker.run(tasks.get(index));
                    done.add(1);
                    return file;
                })
                .collectAsync();
    }

    /** Throws what the task threw, if it is what one machine would have thrown. */
    private static GyreException failure(ExecutionException failed) throws IOException {
        Throwable last = failed;
        for (Throwable cause = failed; cause != null; cause = cause.getCause()) {
            last = switch (cause) {
                case GyreException e -> throw e;
                case DeviceException e -> throw e;
                case IOException e -> throw e;
                default -> cause;
            };
        }
        return new GyreException("Spark gave the query up: " + Sessions.firstLine(last), failed);
    }
}
