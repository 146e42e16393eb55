package dev.gyre.spark.internal;

import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.sql.query.Cluster;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;
import org.apache.spark.SparkConf;

/** {@code gyre query --spark}. It does what spark-submit would: reads Spark's defaults, and sends this jar along. */
public final class SparkCluster implements Cluster {
    @Override
    public Cluster.Written query(String master, long memoryLimit, ServerKey key, Request request, Progress progress)
            throws IOException {
        SparkConf conf = new SparkConf().setMaster(master);
        Properties defaults = defaults();
        for (String name : defaults.stringPropertyNames()) {
            conf.setIfMissing(name, defaults.getProperty(name).strip());
        }
        if (memoryLimit < Long.MAX_VALUE) {
            conf.set(SparkSettings.MEMORY, String.valueOf(memoryLimit));
        }
        SparkSettings.requireNoneForSparkSubmit(conf, Runtime.getRuntime().maxMemory());
        if (!SparkSettings.isLocal(conf)) {
            String jar = SparkCluster.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toString();
            conf.set("spark.jars", conf.contains("spark.jars") ? conf.get("spark.jars") + "," + jar : jar);
        }
        return Sessions.query(conf, key, request, progress);
    }

    private static Properties defaults() throws IOException {
        Properties defaults = new Properties();
        String folder =
                Objects.requireNonNullElse(System.getenv("SPARK_CONF_DIR"), System.getenv("SPARK_HOME") + "/conf");
        Path file = Path.of(folder, "spark-defaults.conf");
        if (Files.exists(file)) {
            try (Reader in = Files.newBufferedReader(file)) {
                defaults.load(in);
            }
        }
        return defaults;
    }
}
