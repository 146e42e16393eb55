package dev.gyre.spark.internal;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.runtime.DeviceException;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.run.PricedPlan;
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
    /** The most work in a task, in bootstraps: some seconds of a GPU's. No more is lost with an executor. */
    private static final long TASK_WORK = 1 << 19;

    private static final long TASK_ROWS = 1 << 20;

    /** Even little work is cut so fine, if it has row groups enough, so that a cluster can share it. */
    private static final long LEAST_TASKS = 64;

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

    /** About how many rows a task takes. It follows the work alone, since executors may yet come and go. */
    static long taskRows(long rows, long work) {
        return Math.clamp(rows / Math.max(LEAST_TASKS, work / TASK_WORK), 1, TASK_ROWS);
    }

    /** Returns the names of the files that hold the result's batches, in order. */
    List<String> run(PricedPlan plan, ScratchFolder scratch) throws IOException {
        boolean aggregates = plan.physical().needsMerging();
        long taskRows = taskRows(plan.rows(), plan.total().work());
        List<Split> splits = plan.splits(taskRows);
        int each = Math.clamp(splits.size() * taskRows / plan.rows(), 1, splits.size());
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
