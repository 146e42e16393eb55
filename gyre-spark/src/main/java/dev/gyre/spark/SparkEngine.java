package dev.gyre.spark;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.spark.internal.BroadcastKey;
import dev.gyre.spark.internal.Driver;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.Cluster.Request;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.spark.sql.SparkSession;

/**
 * Runs SQL on one owner's encrypted tables, on Spark's executors. Each executor computes on the GPU that Spark assigns
 * it, or else on its CPU. Any number of threads may query at once.
 */
public final class SparkEngine implements AutoCloseable {
    private final BroadcastKey key;
    private final Driver driver;

    private SparkEngine(SparkSession spark, ServerKey key) {
        this.key = new BroadcastKey(spark, key);
        this.driver = new Driver(spark, key, this.key);
    }

    /** The key is broadcast once, when the first query has passed its checks. */
    public static SparkEngine open(SparkSession spark, ServerKey key) {
        return new SparkEngine(spark, key);
    }

    /**
     * Runs a {@code SELECT}, and writes its encrypted result whole or not at all. Paths are those of Hadoop's file
     * systems. Every executor must be able to read the table, and to write in the result's folder.
     *
     * @param table files, or folders of files, of equal schema; {@code FROM} calls them {@code t} or by a base name
     * @throws GyreException if the SQL, the key or a file is refused, or Spark gives the job up
     * @throws CancellationException if the thread is interrupted, which cancels the job
     */
    public void query(List<String> table, String sql, String result) throws IOException {
        query(table, sql, result, QueryOptions.defaults());
    }

    /** As {@link #query(List, String, String)}, with a choice of method. */
    public void query(List<String> table, String sql, String result, QueryOptions options) throws IOException {
        driver.run(new Request(table, sql, result, options), Progress.NONE);
    }

    /** As {@link #query}, with every encrypted value {@linkplain dev.gyre.Engine#squash squashed}. */
    public void querySquashed(List<String> table, String sql, String result) throws IOException {
        query(table, sql, result, QueryOptions.defaults().withSquash(true));
    }

    /** Withdraws the broadcast key, and leaves the session running. Call it when no query is in flight. */
    @Override
    public void close() {
        key.close();
    }
}
