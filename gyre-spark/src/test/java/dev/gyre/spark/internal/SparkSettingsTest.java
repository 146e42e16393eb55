package dev.gyre.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.GyreException;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkSettingsTest {
    private static final long HEAP = 4L << 30;

    private static SparkConf conf(String master) {
        return new SparkConf(false).setMaster(master);
    }

    @ParameterizedTest
    @ValueSource(strings = {"spark.jars.packages", "spark.driver.extraClassPath", "spark.driver.extraJavaOptions"})
    void whatOnlySparkSubmitReadsIsRefusedByNameUnlessItIsEmpty(String name) {
        assertThatThrownBy(() ->
                        SparkSettings.requireNoneForSparkSubmit(conf("yarn").set(name, "x"), HEAP))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining(name + " takes effect only under spark-submit");
        SparkSettings.requireNoneForSparkSubmit(conf("yarn").set(name, ""), HEAP);
    }

    @Test
    void theDriversMemoryIsRefusedOnlyIfTheHeapIsSmaller() {
        SparkSettings.requireNoneForSparkSubmit(conf("yarn").set("spark.driver.memory", "4g"), HEAP * 8 / 9);
        assertThatThrownBy(() ->
                        SparkSettings.requireNoneForSparkSubmit(conf("yarn").set("spark.driver.memory", "8192"), HEAP))
                .hasMessageContainingAll("spark.driver.memory", "-Xmx8192m");
    }

    @Test
    void aRequestForGpusIsDroppedOrRefusedUnderALocalMasterAlone() {
        String gpu = "spark.task.resource.gpu.amount";
        SparkConf local = conf("local[2]").set(gpu, "0.5");
        SparkConf cluster = conf("local-cluster[1,1,1024]").set(gpu, "0.5");
        assertThatThrownBy(() -> SparkSettings.requireSchedulable(local)).hasMessageContaining(gpu);
        SparkSettings.requireSchedulable(cluster);
        SparkSettings.dropResourcesIfLocal(local);
        SparkSettings.dropResourcesIfLocal(cluster);
        assertThat(local.contains(gpu)).isFalse();
        assertThat(cluster.contains(gpu)).isTrue();
    }

    @Test
    void tasksFollowTheWork() {
        long rows = 1L << 30;
        assertThat(Jobs.taskRows(rows, 64 * rows)).isEqualTo(8_192);
        assertThat(Jobs.taskRows(rows, rows / 8)).isEqualTo(1 << 20);
        assertThat(Jobs.taskRows(640_000, 1_000)).isEqualTo(10_000);
    }
}
