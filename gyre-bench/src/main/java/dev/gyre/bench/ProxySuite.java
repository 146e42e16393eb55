package dev.gyre.bench;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.client.RemoteQueries;
import dev.gyre.server.client.RemoteStore;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.server.http.GyreServer;
import dev.gyre.server.http.ListenAddress;
import dev.gyre.server.pg.PgProxy;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.server.store.TokenFolder;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.prepared.PreparedQuery;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the proxy and the server add to a warm query on 1,000 rows. The engine alone runs the prepared query, from the
 * table's file to the encrypted result. Through the proxy, pgjdbc sends the SQL and reads the answer, so that time also
 * holds preparing, HTTP, the server's writes to its disk, and decryption. The two take turns, and each figure is a median.
 */
final class ProxySuite implements Suite {
    private static final int ROWS = 1_000;
    private static final int GPU_RUNS = 31;
    private static final int CPU_RUNS = 5;
    private static final String SQL = "SELECT COUNT(*), SUM(amount) FROM sales WHERE age >= 40";

    @Override
    public void run(Device device, Consumer<Measurement> report) throws IOException {
        Path folder = Files.createTempDirectory("gyre-bench");
        try {
            ClientKey key = ClientKey.generate();
            ServerKey serverKey = key.serverKey(ServerKey.Feature.COMPRESSION);
            serverKey.save(folder.resolve("server.key"));
            Files.writeString(
                    folder.resolve("sales.csv"),
                    IntStream.range(0, ROWS)
                            .mapToObj(i -> i % 100 + "," + i + "\n")
                            .collect(Collectors.joining("", "age,amount\n", "")));
            Tables.encrypt(folder.resolve("sales.csv"), key, folder.resolve("sales.gyre"));
            report.accept(measure(folder, key, serverKey, device));
        } catch (SQLException e) {
            throw new IOException(e);
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.toList().reversed()) {
                    Files.delete(file);
                }
            }
        }
    }

    private static Measurement measure(Path folder, ClientKey key, ServerKey serverKey, Device device)
            throws IOException, SQLException {
        EngineOptions engines = EngineOptions.defaults().withDevices(List.of(device));
        QueryOptions options = QueryOptions.defaults();
        Path data = folder.resolve("data");
        List<Path> table = List.of(folder.resolve("sales.gyre"));
        String password = PgProxy.newPassword();
        try (Engine engine = Engine.open(serverKey, engines);
                GyreServer server = GyreServer.start(new GyreServer.Settings(
                        data,
                        ListenAddress.loopback(),
                        ServiceLimits.DEFAULTS,
                        engines,
                        options,
                        ServerKey::load,
                        _ -> {}));
                ServerConnection http = new ServerConnection(
                        server.url().toString(),
                        new TokenFolder(data).issue("bench", null).token(),
                        null);
                PgProxy proxy = new PgProxy(
                        ListenAddress.loopback().address(),
                        new KeyHolder(http, new RemoteQueries(http), key, options),
                        password,
                        Throwable::toString);
                Connection jdbc = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:" + proxy.url().getPort() + "/gyre", "gyre", password);
                Statement statement = jdbc.createStatement()) {
            new RemoteStore(http).pushKey(folder.resolve("server.key"), Progress.NONE);
            new RemoteStore(http).pushTable("sales", RemoteStore.Placing.CREATE, table.getFirst(), Progress.NONE);
            PreparedQuery prepared = Query.hide(SQL, table, key, options).query();
            int runs = device instanceof HostDevice ? CPU_RUNS : GPU_RUNS;
            double[] alone = new double[runs];
            double[] through = new double[runs];
            // As many runs again come first, to warm up.
            for (int run = -runs; run < runs; run++) {
                long start = System.nanoTime();
                try (Query query = Query.of(prepared, table, options)) {
                    query.run(engine, OutputStream.nullOutputStream(), Progress.NONE);
                }
                long middle = System.nanoTime();
                check(statement.executeQuery(SQL));
                through[Math.max(0, run)] = (System.nanoTime() - middle) / 1e9;
                alone[Math.max(0, run)] = (middle - start) / 1e9;
            }
            return Measurement.of("proxy", device.name(), ROWS, 1, Timing.median(through))
                    .with("engine_milliseconds", 1e3 * Timing.median(alone))
                    .with("added_milliseconds", 1e3 * (Timing.median(through) - Timing.median(alone)));
        }
    }

    private static void check(ResultSet answer) throws SQLException {
        int[] passing = IntStream.range(0, ROWS).filter(i -> i % 100 >= 40).toArray();
        try (answer) {
            if (!answer.next()
                    || answer.getLong(1) != passing.length
                    || answer.getLong(2) != IntStream.of(passing).sum()) {
                throw new IllegalStateException("the proxy gave a wrong answer");
            }
        }
    }
}
