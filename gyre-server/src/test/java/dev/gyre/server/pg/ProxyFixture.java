package dev.gyre.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.server.http.ListenAddress;
import dev.gyre.server.http.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A server with the table {@code people}, and a proxy in front of it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
abstract class ProxyFixture {
    static final String PASSWORD = "sésame";

    Path folder;
    TestServer server;
    TestServer.Owner owner;
    PgProxy proxy;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        this.folder = folder;
        server = new TestServer(folder);
        owner = server.owner("ann");
        owner.push("people", TestServer.PEOPLE);
        proxy = proxy(owner);
    }

    @AfterAll
    void stop() throws IOException {
        proxy.close();
        server.close();
    }

    static PgProxy proxy(TestServer.Owner owner) throws IOException {
        return new PgProxy(ListenAddress.loopback().address(), owner.holder, PASSWORD, Throwable::toString);
    }

    static Connection connect(PgProxy proxy, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + proxy.url().getPort() + "/gyre?" + options, "gyre", PASSWORD);
    }

    /** As {@code [[1, a], [2, b]]}, of the named columns or of all. */
    static String rows(ResultSet rows, String... columns) throws SQLException {
        try (rows) {
            List<List<Object>> all = new ArrayList<>();
            while (rows.next()) {
                all.add(new ArrayList<>());
                for (int i = 0;
                        i
                                < (columns.length > 0
                                        ? columns.length
                                        : rows.getMetaData().getColumnCount());
                        i++) {
                    all.getLast().add(columns.length > 0 ? rows.getObject(columns[i]) : rows.getObject(i + 1));
                }
            }
            return all.toString();
        }
    }

    /** Runs a client, with no settings but the password, and gives all that it printed. */
    String run(String... command) throws IOException {
        ProcessBuilder client = new ProcessBuilder(command).redirectErrorStream(true);
        client.environment().keySet().removeIf(name -> name.startsWith("PG"));
        client.environment().putAll(Map.of("PGPASSWORD", "password", "LC_ALL", "C.UTF-8"));
        try (PgProxy own =
                new PgProxy(ListenAddress.loopback().address(), owner.holder, "password", Throwable::getMessage)) {
            client.command().add(own.url().toString());
            Process process = client.start();
            process.getOutputStream().close();
            return new String(process.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
