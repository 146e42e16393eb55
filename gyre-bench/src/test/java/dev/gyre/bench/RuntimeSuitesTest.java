package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.bench.measure.Suite;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The suites check their own results; scripts depend on the names of their rows. */
@Tag("full")
class RuntimeSuitesTest {
    private static List<String> rows(Suite suite) throws IOException {
        List<String> rows = new ArrayList<>();
        try (Device device = HostDevice.open()) {
            suite.run(device, row -> rows.add(row.name() + " " + row.batch()));
        }
        return rows;
    }

    @Test
    void pool() throws IOException {
        assertThat(rows(new PoolSuite())).containsExactly("pool-warm 1", "pool-10k-free-blocks 10000");
    }

    @Test
    void contraction() throws IOException {
        assertThat(rows(ContractionSuite::run))
                .contains("loop-f64 1024", "contraction-f64 1024", "contraction-i64 1024", "contraction-f64 2048");
    }
}
