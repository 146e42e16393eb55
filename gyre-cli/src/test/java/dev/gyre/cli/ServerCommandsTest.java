package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.TestKeys;
import dev.gyre.server.http.TestServer;
import dev.gyre.server.pg.Psql;
import dev.gyre.spi.Keys;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class ServerCommandsTest extends CommandTest {
    /** A command that runs until it is closed, on a thread of this process. */
    private final class Listening implements AutoCloseable {
        final StringWriter err = new StringWriter();
        final String url;
        private final Thread thread;

        Listening(Object... arguments) throws IOException {
            Pipe pipe = Pipe.open();
            Map<String, String> own = Map.copyOf(environment);
            thread = Thread.ofPlatform().start(() -> {
                try (OutputStream out = Channels.newOutputStream(pipe.sink())) {
                    Main.run(
                            new Terminal(
                                    out,
                                    new PrintWriter(err, true),
                                    0,
                                    () -> false,
                                    new PassphraseSource(own, _ -> Optional.empty(), () -> false)),
                            own,
                            Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            String line = new BufferedReader(Channels.newReader(pipe.source(), UTF_8)).readLine();
            assertThat(line).as(err.toString()).startsWith("Listening on ");
            url = line.substring("Listening on ".length());
        }

        @Override
        public void close() throws InterruptedException {
            thread.interrupt();
            thread.join();
        }
    }

    @Test
    @Tag("full")
    void fromACsvFileToAnAnswerUnderRealKeys() throws Exception {
        Path data = folder.resolve("data");
        Path keys = folder.resolve("keys");
        Path client = keys.resolve("client.key");
        Path table = folder.resolve("People.gyre");
        environment.put("GYRE_PASSPHRASE", "sesame");
        gyre("keygen", "--out", keys, "--passphrase").result();
        gyre("encrypt", file("people.csv", TestServer.PEOPLE), "--key", client, "--out", table)
                .result();
        try (Listening server = new Listening("serve", "--data", data, "--listen", "127.0.0.1:0", "--device", "cpu")) {
            environment.put("GYRE_TOKEN", gyre("token", "--data", data, "Ann").result());
            gyre("push", table, keys.resolve("server.key"), "--server", server.url)
                    .result();
            String sql = "SELECT COUNT(*) AS n, SUM(age) AS years FROM people WHERE name <> 'Bob'";
            assertThat(gyre("sql", sql, "--server", server.url, "--key", client).result())
                    .isEqualTo("n,years\n3,85\n");
            Path result = folder.resolve("result.gyre");
            gyre("sql", "SELECT name FROM people LIMIT 1", "--server", server.url, "--plain", "--out", result)
                    .result();
            assertThat(gyre("decrypt", result, "--key", client).result()).isEqualTo("name\nAnn\n");
            assertThat(gyre("sql", "SELECT nme FROM people", "--server", server.url, "--key", client)
                            .failure())
                    .contains("did you mean name");

            try (Listening proxy =
                    new Listening("proxy", "--server", server.url, "--key", client, "--listen", "127.0.0.1:0")) {
                assertThat(proxy.url).matches("postgresql://gyre@127\\.0\\.0\\.1:\\d+/gyre");
                ProcessBuilder psql =
                        new ProcessBuilder(Psql.orSkip(), "-XAt", "-c", sql, proxy.url).redirectErrorStream(true);
                psql.environment().keySet().removeIf(name -> name.startsWith("PG"));
                psql.environment().put("PGPASSWORD", proxy.err.toString().replaceAll("(?s).*Password: (\\w+).*", "$1"));
                assertThat(psql.start().getInputStream().readAllBytes())
                        .asString(UTF_8)
                        .isEqualTo("3|85\n");
            }
            assertThat(server.err.toString())
                    .contains("POST /v1/queries owner=ann")
                    .doesNotContain("Bob", environment.get("GYRE_TOKEN").strip());
        }
    }

    @Test
    void managesTablesAndTokens() throws IOException {
        try (TestServer server = new TestServer(folder)) {
            String url = server.url();
            assertThat(gyre("tables", "--server", url).failure()).contains("set GYRE_TOKEN");
            environment.put(
                    "GYRE_TOKEN", gyre("token", "--data", server.data, "ann").result());
            ClientKey key = Keys.simulated();
            Path rows = TestServer.encrypt(folder, key, "n\n10\n20\n", "");
            Path secret = folder.resolve("innocent.gyre");
            TestKeys.real().save(secret);
            assertThat(gyre("push", rows, secret, "--server", url).failure())
                    .contains("is a client key", "Nothing was sent");
            assertThat(gyre("push", file("rows.csv", "n\n1\n"), "--server", url).failure())
                    .contains("Nothing was sent");
            assertThat(server.log).isEmpty();

            gyre("push", rows, TestServer.keyFile(folder, key), "--server", url).result();
            assertThat(gyre("push", rows, "--server", url).failure()).contains("--append", "--force");
            gyre("push", TestServer.encrypt(folder, key, "n\n7\n", ""), "--append", "--server", url)
                    .result();
            assertThat(gyre("tables", "--server", url).result()).startsWith("name,rows,files,bytes,key\nrows,3,2,");
            gyre("push", rows, "--force", "--server", url).result();
            gyre("tables", "--server", url, "--download", "rows", "--out", folder.resolve("copy"))
                    .result();
            assertThat(folder.resolve("copy/rows.gyre")).hasSameBinaryContentAs(rows);
            gyre("tables", "--server", url, "--drop", "rows").result();
            assertThat(gyre("tables", "--server", url, "--keys").result())
                    .contains(Keys.id(key).toString());
            gyre("tables", "--server", url, "--drop-key", Keys.id(key)).result();
            assertThat(gyre("tables", "--server", url).result()
                            + gyre("tables", "--server", url, "--keys").result())
                    .hasLineCount(2);

            String contributor =
                    gyre("token", "--server", url, "--table", "pay").result();
            String listed = gyre("token", "--data", server.data, "--list").result();
            assertThat(listed)
                    .hasLineCount(3)
                    .isEqualTo(gyre("token", "--server", url, "--list").result());
            environment.put("GYRE_TOKEN", contributor);
            assertThat(gyre("tables", "--server", url).failure()).contains("may only add files to the table pay");
            assertThat(gyre("push", rows, "--server", url).failure()).contains("owner's public key");
            gyre("token", "--data", server.data, "--revoke", listed.replaceAll("(?s).*\n'?(\\w+),ann,pay.*", "$1"))
                    .result();
            assertThat(gyre("push", rows, "--server", url).failure()).contains("revoked");
        }
    }

    /** The folder and the key cannot be opened, so nothing would be bound even without the rule. */
    @Test
    void refusesToListenBeyondLoopback() throws IOException {
        Path neither = file("neither", "");
        assertThat(gyre("serve", "--data", neither, "--listen", "0.0.0.0:0").failure())
                .contains("--tls-cert", "--behind-proxy");
        assertThat(gyre("proxy", "--server", "none", "--key", neither, "--listen", "0.0.0.0:0")
                        .failure())
                .contains("only on a loopback address");
    }

    @Test
    void alignsRowsOnATerminal() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        AlignedTable.show(
                AlignedTable.rows(List.of("name", "n"), Stream.of(List.of("日本語", 5), List.of("a\n\u001b", 120))),
                false,
                new Terminal(out, new PrintWriter(Writer.nullWriter()), 80, () -> true));
        assertThat(out.toString(UTF_8)).isEqualTo("""
                name    | n
                --------+----
                日本語  |   5
                a\\n\\x1b | 120
                (2 rows)
                """);
    }
}
