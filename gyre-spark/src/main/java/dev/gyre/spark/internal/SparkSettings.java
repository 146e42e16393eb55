package dev.gyre.spark.internal;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;

/** The Spark settings that Gyre reads, and those that would be ignored or would keep a query waiting for ever. */
final class SparkSettings {
    /** The most memory that an executor's engine takes on each device. */
    static final String MEMORY = "spark.gyre.memory";

    private static final String DRIVER_MEMORY = "spark.driver.memory";

    /** These shape the driver's JVM, so they take effect only if spark-submit starts it. */
    private static final List<String> FOR_SPARK_SUBMIT = List.of(
            "spark.jars.packages",
            "spark.driver.extraClassPath",
            "spark.driver.extraJavaOptions",
            "spark.driver.defaultJavaOptions",
            "spark.driver.extraLibraryPath");

    private SparkSettings() {}

    static long memoryLimit(SparkConf conf) {
        return conf.contains(MEMORY) ? size(conf, MEMORY, "") : Long.MAX_VALUE;
    }

    /** Whether the executor is in the driver's JVM. */
    static boolean isLocal(SparkConf conf) {
        return conf.get("spark.master", "").matches("local(\\[.*)?");
    }

    /** A local master has no GPUs to assign, so a cluster's requests for them are dropped, and the CPU computes. */
    static void dropResourcesIfLocal(SparkConf conf) {
        if (isLocal(conf)) {
            names(conf, "spark\\.(driver|executor|task)\\.resource\\..*").forEach(conf::remove);
        }
    }

    /** Refuses a session in which no task could ever start. */
    static void requireSchedulable(SparkConf conf) {
        List<String> asked = names(conf, "spark\\.task\\.resource\\..*\\.amount");
        if (isLocal(conf) && !asked.isEmpty()) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    "the session sets " + asked.getFirst()
                            + ", and a local master assigns no such resource, so no task would start; leave that setting out");
        }
    }

    /** Refuses what only spark-submit can do, for a driver whose JVM is already running with a heap of so many bytes. */
    static void requireNoneForSparkSubmit(SparkConf conf, long heapBytes) {
        for (String name : FOR_SPARK_SUBMIT) {
            if (!conf.get(name, "").isBlank()) {
                throw onlySparkSubmit(name, "to go without it, set GYRE_JAVA_OPTS=-D" + name + "=");
            }
        }
        if (conf.get("spark.submit.deployMode", "").equals("cluster")) {
            throw onlySparkSubmit(
                    "spark.submit.deployMode=cluster", "set GYRE_JAVA_OPTS=-Dspark.submit.deployMode=client");
        }
        // Java does not count the survivor space, up to a ninth of the heap, that a collector keeps empty.
        if (conf.contains(DRIVER_MEMORY) && size(conf, DRIVER_MEMORY, "m") / 8 * 7 > heapBytes) {
            throw onlySparkSubmit(
                    DRIVER_MEMORY, "set GYRE_JAVA_OPTS=-Xmx" + (size(conf, DRIVER_MEMORY, "m") >> 20) + "m");
        }
    }

    private static GyreException onlySparkSubmit(String setting, String otherwise) {
        return new GyreException(
                ErrorCode.NOT_SUPPORTED,
                setting + " takes effect only under spark-submit; run gyre-spark-submit.jar with that, or, "
                        + otherwise);
    }

    private static List<String> names(SparkConf conf, String pattern) {
        return Arrays.stream(conf.getAll())
                .map(setting -> setting._1())
                .filter(name -> name.matches(pattern))
                .sorted()
                .toList();
    }

    private static long size(SparkConf conf, String name, String defaultUnit) {
        String size = conf.get(name);
        long bytes;
        try {
            bytes = JavaUtils.byteStringAsBytes(size.matches("\\d+") ? size + defaultUnit : size);
        } catch (IllegalArgumentException _) {
            bytes = 0;
        }
        if (bytes <= 0) {
            throw new GyreException(name + " is '" + size + "', which is not a size such as 512m or 8g");
        }
        return bytes;
    }
}
