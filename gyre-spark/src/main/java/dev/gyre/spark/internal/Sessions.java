package dev.gyre.spark.internal;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.sql.query.Cluster;
import dev.gyre.sql.query.Cluster.Request;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** The sessions that Gyre's own commands start. */
final class Sessions {
    private Sessions() {}

    /** Runs one query in a session of its own. */
    static Cluster.Written query(SparkConf conf, ServerKey key, Request request, Progress progress) throws IOException {
        try (SparkSession spark = start(conf);
                BroadcastKey shared = new BroadcastKey(spark, key)) {
            return new Driver(spark, key, shared).run(request, progress);
        }
    }

    /** Unless the settings say otherwise, a local master listens on loopback alone and has no web pages. */
    static SparkSession start(SparkConf conf) {
        String master = conf.get("spark.master", "");
        SparkSettings.dropResourcesIfLocal(conf);
        if (master.startsWith("local")) {
            String loopback = InetAddress.getLoopbackAddress().getHostAddress();
            conf.setIfMissing("spark.driver.host", loopback)
                    .setIfMissing("spark.driver.bindAddress", loopback)
                    .setIfMissing("spark.ui.enabled", "false");
        }
        try {
            return SparkSession.builder()
                    .config(conf.setIfMissing("spark.app.name", "gyre query"))
                    .getOrCreate();
        } catch (Exception e) { // Scala throws checked exceptions without declaring them.
            throw new GyreException("cannot start Spark on '" + master + "': " + firstLine(e), e);
        }
    }

    /** Spark's messages can hold whole stack traces. */
    static String firstLine(Throwable failure) {
        return Objects.requireNonNullElse(failure.getMessage(), "")
                .lines()
                .findFirst()
                .orElse(failure.toString());
    }
}
