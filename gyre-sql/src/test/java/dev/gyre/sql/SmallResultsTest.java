package dev.gyre.sql;

import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.TestDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The size of a query's result, under a key that compresses. Simulated packs are as large as real ones. */
class SmallResultsTest {
    private static final String FILTERED = "SELECT x FROM t WHERE x >= 1000000000";

    @TempDir
    Path folder;

    @Test
    void tenThousandComputedRowsTakeUnderTwoMegabytes() throws IOException {
        try (Device device = HostDevice.open()) {
            assertThat(resultBytes(TestKeys.simulated(), TestKeys.simulated(), device, 10_000, FILTERED))
                    .isBetween(1_200_000L, 1_400_000L);
        }
    }

    @Test
    @Tag("gpu")
    void soTheyDoUnderRealKeysOnAGpu() throws IOException {
        try (Device device = TestDevices.gpu()) {
            long bytes = resultBytes(TestKeys.real().publicKey(), TestKeys.real(), device, 10_000, FILTERED);
            System.out.printf("10,000 u32 rows from %s: %,d bytes%n", device.name(), bytes);
            assertThat(bytes).isBetween(1_200_000L, 1_400_000L);
        }
    }

    @Test
    void aContributorsColumnIsPackedThoughNothingIsComputed() throws IOException {
        try (Device device = HostDevice.open()) {
            assertThat(resultBytes(TestKeys.toy().publicKey(), TestKeys.toy(), device, 160, "SELECT x FROM t"))
                    .isLessThan(160 * 16 * 8);
        }
    }

    /** Checks the answer too. */
    private long resultBytes(EncryptionKey writer, ClientKey owner, Device device, int rows, String sql)
            throws IOException {
        long[] values = new SplittableRandom(1).longs(rows, 0, 1L << 32).toArray();
        Path csv = Files.writeString(
                folder.resolve("t.csv"),
                Arrays.stream(values).mapToObj(Long::toString).collect(joining("\n", "x\n", "\n")));
        CsvOptions options = CsvOptions.builder()
                .schema(Files.writeString(folder.resolve("schema"), "x = uint32 not null"))
                .build();
        Path table = folder.resolve("t.gyre");
        Path result = folder.resolve("result.gyre");
        Tables.encrypt(csv, writer, table, options, Progress.NONE);
        try (Engine engine = Engine.open(
                owner.serverKey(COMPRESSION), EngineOptions.defaults().withDevices(List.of(device)))) {
            Tables.query(
                    List.of(table), sql, engine, result, QueryOptions.defaults().withRevealRows(true), Progress.NONE);
        }
        long least = sql.equals(FILTERED) ? 1_000_000_000 : 0;
        assertThat(Tables.decrypt(result, owner).toList().stream()
                        .map(row -> row.getFirst().toString())
                        .toList())
                .isEqualTo(Arrays.stream(values)
                        .filter(value -> value >= least)
                        .mapToObj(Long::toString)
                        .toList());
        return Files.size(result);
    }
}
