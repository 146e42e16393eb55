package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.TestKeys;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TPC-H as published, on the simulated kernels. Measuring checks each answer against H2's. */
class SqlSuiteTest {
    @TempDir
    Path folder;

    private double bootstrapsARow(String sql, int rows) throws IOException {
        try (Device device = Devices.open("cpu", DeviceOptions.defaults())) {
            return SqlSuite.measure("test", sql, LineItems.generate(folder, rows), TestKeys.simulated(), device)
                    .details()
                    .get("bootstraps_per_row")
                    .doubleValue();
        }
    }

    @Test
    void q6TakesAtMost100BootstrapsARow() throws IOException {
        assertThat(bootstrapsARow(LineItems.Q6, 1_000)).isBetween(1.0, 100.0);
    }

    @Test
    void q1TakesAtMost1100BootstrapsARow() throws IOException {
        assertThat(bootstrapsARow(LineItems.Q1, 200)).isBetween(1.0, 1_100.0);
    }

    @Test
    void aWrongAnswerFailsTheCheck() throws IOException {
        LineItems items = LineItems.generate(folder, 10);
        assertThatThrownBy(() -> items.check(LineItems.Q6, List.of(List.of(new Cell.Int(0)))))
                .hasMessageContaining("H2's is");
    }
}
