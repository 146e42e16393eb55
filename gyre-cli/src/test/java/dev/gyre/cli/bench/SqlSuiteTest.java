package dev.gyre.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.TestKeys;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.Query;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TPC-H as published, on the simulated kernels. Measuring checks each answer against H2's. */
class SqlSuiteTest {
    @TempDir
    Path folder;

    /** Runs a query, and gives its bootstraps a row on a GPU. */
    private double bootstrapsARow(String sql, int rows) throws IOException {
        try (Device device = Devices.open("cpu", DeviceOptions.defaults())) {
            SqlSuite.measure("test", sql, LineItems.generate(folder, rows), TestKeys.simulated(), device);
        }
        try (Query query = Query.prepare(sql, List.of(folder.resolve("lineitem.gyre")))) {
            System.out.println(query.explain());
            return (double) query.explain().bootstraps() / rows;
        }
    }

    @Test
    void q6TakesAtMost100BootstrapsARow() throws IOException {
        assertThat(bootstrapsARow(LineItems.Q6, 10_000)).isLessThanOrEqualTo(100);
    }

    @Test
    void q1TakesAbout1100BootstrapsARow() throws IOException {
        assertThat(bootstrapsARow(LineItems.Q1, 1_000)).isLessThanOrEqualTo(1_200);
    }

    @Test
    void aWrongAnswerFailsTheCheck() throws IOException {
        LineItems items = LineItems.generate(folder, 10);
        assertThatThrownBy(() -> items.check(LineItems.Q6, List.of(List.of(new Cell.Int(0)))))
                .hasMessageContaining("H2's is");
    }
}
