package dev.gyre.bench;

import static dev.gyre.ServerKey.Feature.COMPRESSION;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.spi.Keys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.CsvTable;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.result.DecryptedResult;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * TPC-H's Q6 and Q1, from the encrypted table's file to the result's, and checked against H2. The
 * unit is a row. Q1 is too long for a CPU, where it is simulated and its row says so.
 */
final class SqlSuite implements Suite {
    private static final int GPU_Q6_ROWS = 10_000;
    private static final int Q1_ROWS = 800;
    private static final int CPU_Q6_ROWS_A_THREAD = 16;

    @Override
    public void run(Device device, Consumer<Measurement> report) throws IOException {
        Path folder = Files.createTempDirectory("gyre-bench");
        try {
            ClientKey key = ClientKey.generate();
            if (device instanceof HostDevice host) {
                report.accept(measure(
                        "q6",
                        LineItems.Q6,
                        LineItems.generate(folder, CPU_Q6_ROWS_A_THREAD * host.threads()),
                        key,
                        device));
                report.accept(measure(
                        "q1-simulated", LineItems.Q1, LineItems.generate(folder, Q1_ROWS), Keys.simulated(), device));
            } else {
                report.accept(measure("q6", LineItems.Q6, LineItems.generate(folder, GPU_Q6_ROWS), key, device));
                report.accept(measure("q1", LineItems.Q1, LineItems.generate(folder, Q1_ROWS), key, device));
            }
        } finally {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(folder);
        }
    }

    static Measurement measure(String name, String sql, LineItems items, ClientKey key, Device device)
            throws IOException {
        Path table = items.csv().resolveSibling("lineitem.gyre");
        Path result = items.csv().resolveSibling("result.gyre");
        new Encryption((_, _) -> {})
                .encrypt(
                        CsvTable.open(items.csv(), CsvOptions.builder().narrow().build()), Encrypter.of(key), table);
        try (Engine engine =
                Engine.open(key.serverKey(COMPRESSION), EngineOptions.defaults().withDevices(List.of(device)))) {
            // The warm-up makes the key resident. Planning and compiling the query itself are timed.
            query("SELECT l_extendedprice + 1 FROM t LIMIT 8", table, engine, result);
            long start = System.nanoTime();
            long bootstraps = query(sql, table, engine, result);
            double seconds = (System.nanoTime() - start) / 1e9;
            items.check(sql, DecryptedResult.open(result, key).toList());
            return Measurement.of(name, device.name(), items.rows(), items.rows(), seconds)
                    .with("bootstraps_per_row", (double) bootstraps / items.rows())
                    .with("bootstraps_per_second", bootstraps / seconds);
        }
    }

    private static long query(String sql, Path table, Engine engine, Path result) throws IOException {
        try (Query query = Query.prepare(sql, List.of(table), QueryOptions.defaults());
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(result))) {
            return query.run(engine, out, Progress.NONE).bootstraps();
        }
    }
}
