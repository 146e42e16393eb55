package dev.gyre.server.http;

import static dev.gyre.server.http.TestServer.PEOPLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.server.api.NewToken;
import dev.gyre.server.api.QueryStatus.State;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.api.Tls;
import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.client.RemoteStore;
import dev.gyre.server.client.RemoteStore.Placing;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.server.http.TestServer.Owner;
import dev.gyre.server.store.DataFolder;
import dev.gyre.server.store.Folders;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.spi.Keys;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import javax.net.ssl.SSLContext;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ServerTest {
    private static final String SUM = "SELECT SUM(n) FROM numbers";

    @TempDir
    Path folder;

    private TestServer server;
    private Owner ann;
    private RawHttp http;

    private void start(ServiceLimits limits) throws IOException {
        server = new TestServer(folder, limits, ListenAddress.loopback(), QueryOptions.defaults());
        ann = server.owner("ann");
        http = new RawHttp(server.url(), ann.token);
        ann.push("numbers", "n\n10\n20\n");
    }

    private void start() throws IOException {
        start(ServiceLimits.DEFAULTS);
    }

    private static ServiceLimits limits(long upload, long quota, int rate, int queue, int workers) {
        return new ServiceLimits(upload, quota, rate, queue, workers, Duration.ofMinutes(10));
    }

    @AfterEach
    void stop() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    private static void refused(ErrorCode code, String words, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        GyreException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code))
                .hasMessageContaining(words);
    }

    private int files() throws IOException {
        return Folders.list(server.data.resolve("owners/ann/files")).size();
    }

    @Test
    void aTableIsAddedToReplacedDownloadedAndDropped() throws Exception {
        start();
        assertThat(ann.sql(SUM)).isEqualTo("[[30]]");
        KeyHolder.Request before = ann.holder.prepare(SUM, List.of());
        Path added = ann.push("NUMBERS", Placing.ADD, "n\n7\n");
        assertThat(ann.sql(SUM)).isEqualTo(ann.plain(SUM)).isEqualTo("[[37]]");
        assertThat(ann.answer(before))
                .as("a query reads the table that it was prepared for")
                .isEqualTo("[[30]]");
        assertThat(ann.store.tables())
                .singleElement()
                .extracting(TableInfo::name, TableInfo::rows, TableInfo::files)
                .containsExactly("numbers", 3L, 2);
        assertThat(http.send("GET", "/v1/tables/numbers/files/2").body()).isEqualTo(Files.readAllBytes(added));

        refused(
                ErrorCode.ALREADY_EXISTS,
                "count twice",
                () -> ann.store.pushTable("numbers", Placing.ADD, added, Progress.NONE));
        refused(ErrorCode.ALREADY_EXISTS, "already", () -> ann.push("numbers", "n\n5\n"));
        refused(ErrorCode.TYPE_MISMATCH, "in the upload", () -> ann.push("numbers", Placing.ADD, "m\n5\n"));
        ann.push("numbers", Placing.REPLACE, "n\n5\n");
        assertThat(ann.sql(SUM)).isEqualTo("[[5]]");
        refused(ErrorCode.IN_USE, "replaced or dropped", () -> ann.answer(before));
        refused(ErrorCode.UNDEFINED_TABLE, "the server has numbers", () -> ann.sql("SELECT n FROM numers"));
        ann.store.dropTable("numbers");
        assertThat(ann.store.tables()).isEmpty();
        assertThat(files()).as("the key alone").isOne();
        assertThat(http.text("GET", "/metrics"))
                .contains("gyre_key_loads_total 1\n", "gyre_queries_ended_total{state=\"done\"} 5\n");
    }

    @Test
    @Tag("full")
    void aFileThatWasAppendedToHasEachAppendsWords() throws Exception {
        start();
        Path file = TestServer.encrypt(folder, ann.key, "word,n\nred,10\nblue,20\n", "");
        Tables.append(
                Files.writeString(folder.resolve("more.csv"), "word,n\nred,3\ngreen,4\n"),
                ann.key,
                file,
                CsvOptions.DEFAULTS,
                Progress.NONE);
        ann.store.pushTable("words", Placing.CREATE, file, Progress.NONE);
        assertThat(ann.sql(
                        "WITH w AS (SELECT * FROM words WHERE word <> $1) SELECT SUM(w.n), COUNT(numbers.n) FROM w LEFT JOIN numbers USING (n)",
                        new Cell.Text("blue")))
                .isEqualTo("[[17, 1]]");
    }

    @Test
    void aNameStaysText() throws Exception {
        start();
        String name = "../a b+c%2F?é&x=1";
        ann.push(name, "n\n4\n");
        assertThat(ann.store.table(name).name()).isEqualTo(name);
        assertThat(ann.sql("SELECT SUM(n) FROM \"" + name + "\"")).isEqualTo("[[4]]");
        refused(ErrorCode.INVALID_ARGUMENT, "control character", () -> ann.push("a\nb", "n\n4\n"));
        refused(ErrorCode.INVALID_ARGUMENT, "owner's name", () -> server.token("../ann"));
    }

    @Test
    void anOwnerSeesNothingOfAnothers() throws Exception {
        start();
        Owner bob = server.owner("bob");
        RawHttp asBob = new RawHttp(server.url(), bob.token);
        String query = http.submit(SUM);
        String token = ann.store.token().id();
        String key = ann.store.keys().getFirst().id();
        for (String line : List.of(
                "GET " + query,
                "GET " + query + "/result",
                "DELETE " + query,
                "DELETE /v1/tokens/" + token,
                "DELETE /v1/keys/" + key,
                "GET /v1/tables/numbers",
                "GET /v1/tables/numbers/outline",
                "GET /v1/tables/numbers/files/1",
                "DELETE /v1/tables/numbers")) {
            assertThat(asBob.text(line.split(" ")[0], line.split(" ")[1]))
                    .as(line)
                    .startsWith("404");
        }
        for (String path : List.of("/v1/tables", "/v1/keys", "/v1/tokens", "/v1/queries", "/metrics")) {
            assertThat(asBob.text("GET", path))
                    .startsWith("200")
                    .doesNotContain("\"ann\"", "numbers", token, key, query.substring(12));
        }
        refused(ErrorCode.UNDEFINED_TABLE, "no table numbers", () -> bob.plain(SUM));
        bob.push("numbers", "n\n2\n");
        assertThat(bob.sql(SUM) + ann.decrypt(http.result(query))).isEqualTo("[[2]][[30]]");
    }

    @Test
    void everyRouteButThreeNeedsATokenAndAContributorsOpensTwo() throws Exception {
        start();
        NewToken invited = ann.store.inviteContributor("other");
        List<String> open = new ArrayList<>();
        List<String> toContributor = new ArrayList<>();
        for (Route route : server.server.routes()) {
            String path = route.path().replace("{name}", "other").replaceAll("\\{\\w+}", "1");
            if (new RawHttp(server.url(), "").send(route.method(), path).statusCode() != 401) {
                open.add(route.path());
            } else if (new RawHttp(server.url(), invited.token())
                            .send(route.method(), path)
                            .statusCode()
                    != 403) {
                toContributor.add(route.toString());
            }
        }
        assertThat(open).containsExactly("/health", "/metrics", "/openapi.json");
        assertThat(toContributor).containsExactly("GET /v1/token", "POST /v1/tables/{name}/files");
        RawHttp contributor = new RawHttp(server.url(), invited.token());
        assertThat(contributor.text("POST", "/v1/tables/numbers/files")).startsWith("403");
        for (Path file : Folders.list(server.data.resolve("tokens"))) {
            assertThat(Files.readString(file)).doesNotContain(invited.token().substring(5), ann.token.substring(5));
        }
        ann.store.revoke(invited.id());
        assertThat(contributor.text("GET", "/v1/token")).startsWith("401").contains("revoked");
    }

    @Test
    @Tag("full")
    void contributorsRowsReachTheOwnerOnlyAsAnswers() throws Exception {
        start();
        Owner owner = server.owner("survey", TestKeys.toy());
        RemoteStore contributor = new RemoteStore(
                server.connect(owner.store.inviteContributor("pay").token()));
        for (String rows : List.of("n\n3\n4\n", "n\n5\n")) {
            contributor.pushTable(
                    "pay",
                    Placing.ADD,
                    TestServer.encrypt(folder, owner.key.publicKey(), rows, "n=uint4 not null"),
                    Progress.NONE);
        }
        Path own = TestServer.encrypt(folder, owner.key, "n\n1\n", "n=uint4 not null");
        refused(
                ErrorCode.NOT_PERMITTED,
                "public key",
                () -> contributor.pushTable("pay", Placing.ADD, own, Progress.NONE));
        Path foreign = TestServer.encrypt(folder, TestKeys.anotherToy().publicKey(), "n\n1\n", "n=uint4 not null");
        refused(
                ErrorCode.WRONG_KEY,
                "no server key",
                () -> contributor.pushTable("pay", Placing.ADD, foreign, Progress.NONE));
        assertThat(owner.plain("SELECT SUM(n) FROM pay")).isEqualTo("[[12]]");
        refused(
                ErrorCode.NOT_PERMITTED,
                "other people's rows",
                () -> owner.store.download(owner.store.table("pay"), 1, OutputStream.nullOutputStream()));

        String rows = "SELECT SUM(n) OVER (ORDER BY n) FROM pay ORDER BY 1";
        assertThatThrownBy(() -> owner.plain(rows)).hasMessageContaining("reveal");
        server.close();
        server = new TestServer(
                folder,
                ServiceLimits.DEFAULTS,
                ListenAddress.loopback(),
                QueryOptions.defaults().withRevealRows(true));
        assertThat(owner.again(server.connect(owner.token)).plain(rows)).isEqualTo("[[3], [7], [12]]");
    }

    @Test
    @Tag("full")
    void aBadUploadLeavesNothing() throws Exception {
        start();
        byte[] good = Files.readAllBytes(TestServer.encrypt(folder, ann.key, PEOPLE, ""));
        Random random = new Random(1);
        for (int i = 0; i < 24; i++) {
            byte[] bad = i % 3 == 0 ? Arrays.copyOf(good, random.nextInt(good.length)) : good.clone();
            bad[random.nextInt(bad.length)] ^= (byte) (1 << random.nextInt(8));
            assertThat(http.text("PUT", "/v1/tables/numbers?replace=true", bad))
                    .startsWith("400")
                    .doesNotContain(folder.toString());
        }
        Path secret = folder.resolve("client.key");
        TestKeys.real().save(secret);
        assertThat(http.text("POST", "/v1/keys", Files.readAllBytes(secret)))
                .startsWith("400")
                .contains("is a client key");
        assertThat(http.text("PUT", "/v1/tables/numbers?replase=true", good)).startsWith("400");

        try (Socket stalled = http.halfAnUpload("/v1/tables/numbers?replace=true", good, server.data)) {
            assertThat(ann.sql(SUM)).isEqualTo("[[30]]");
            while (RawHttp.unfinished(server.data) > 0) {
                server.server.tick(Instant.now().plus(StallWatch.LONGEST).plusSeconds(1));
                Thread.sleep(10);
            }
            assertThat(stalled.getInputStream().read()).isEqualTo(-1);
        }
        assertThat(files()).isEqualTo(2);
    }

    @Test
    @Tag("full")
    void sizesAreRefusedBeforeTheUploadOrWhileItStreams() throws Exception {
        long size = Files.size(TestServer.encrypt(folder, Keys.simulated(), "n\n10\n20\n", ""));
        start(limits(size + 100, 2 * size + 500, 1_000, 8, 2));
        byte[] large = Files.readAllBytes(TestServer.encrypt(folder, ann.key, PEOPLE, ""));
        assertThat(http.text("PUT", "/v1/tables/a?check=" + large.length))
                .startsWith("413")
                .contains("one upload");
        assertThat(http.send(
                                "PUT",
                                "/v1/tables/a",
                                HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large)))
                        .statusCode())
                .isEqualTo(413);
        ann.push("b", "n\n10\n20\n");
        refused(ErrorCode.LIMIT_EXCEEDED, "one owner stores", () -> ann.push("c", "n\n10\n20\n"));
        ann.store.dropTable("b");
        ann.push("c", "n\n10\n20\n");
        assertThat(http.text("POST", "/v1/sql", new byte[300_000])).startsWith("413");
    }

    @Test
    @Tag("full")
    void aTokenHasARateOfItsOwn() throws Exception {
        start(limits(1 << 20, 1 << 20, 5, 8, 2));
        HttpResponse<byte[]> response;
        do {
            response = http.send("GET", "/v1/token");
        } while (response.statusCode() == 200);
        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(response.headers().firstValue("Retry-After")).contains("1");
        assertThat(new RawHttp(server.url(), server.token("ann")).text("GET", "/v1/token"))
                .startsWith("200");
    }

    @Test
    void queriesQueueFairlyAndCanBeCancelledOrRunOutOfTime() throws Exception {
        start(limits(1 << 20, 1 << 24, 1_000, 3, 2));
        Owner bob = server.owner("bob");
        bob.push("numbers", "n\n2\n");
        RawHttp asBob = new RawHttp(server.url(), bob.token);
        server.gate.acquire();
        List<String> queries = List.of(http.submit(SUM), http.submit(SUM), http.submit(SUM));
        assertThat(http.text("POST", "/v1/sql", SUM.getBytes(UTF_8))).startsWith("429");
        String bobs = asBob.submit(SUM);
        server.started.acquire(2);
        assertThat(asBob.status(bobs, 0).state()).isEqualTo(State.RUNNING);
        assertThat(http.status(queries.get(0), 0))
                .matches(status -> status.state() == State.RUNNING && status.total() > 0 && status.done() > 0);
        assertThat(http.status(queries.get(1), 0).state()).isEqualTo(State.QUEUED);
        assertThat(http.text("GET", queries.get(0) + "/result")).startsWith("409");

        ann.store.dropTable("numbers");
        assertThat(http.text("DELETE", queries.get(1)) + http.text("DELETE", queries.get(0)))
                .isEqualTo("204 204 ");
        server.started.acquire();
        server.gate.release();
        assertThat(ann.decrypt(http.result(queries.get(2))))
                .as("it was accepted before the drop")
                .isEqualTo("[[30]]");
        assertThat(bob.decrypt(asBob.result(bobs))).isEqualTo("[[2]]");

        server.gate.acquire();
        String slow = asBob.submit(SUM);
        server.started.acquire();
        server.server.tick(Instant.now().plus(Duration.ofMinutes(11)).plus(ServiceLimits.RESULT_TIME));
        assertThat(asBob.status(slow, 30_000).error().message()).contains("600 seconds");
        assertThat(Folders.list(server.data.resolve("owners/ann/queries"))).isEmpty();
        assertThat(files()).isOne();
    }

    @Test
    @Tag("full")
    void aRestartKeepsAllThatWasAcknowledged() throws Exception {
        start();
        refused(
                ErrorCode.IN_USE,
                "another server",
                () -> new DataFolder(server.data, ServiceLimits.DEFAULTS, ServerKey::load));
        String done = http.submit(SUM);
        String failed = http.submit("SELECT m FROM numbers");
        http.result(done).close();
        http.status(failed, 30_000);
        server.gate.acquire();
        String unfinished = http.submit(SUM);
        server.started.acquire(2);
        server.restart();
        server.gate.release();
        http = new RawHttp(server.url(), ann.token);
        assertThat(ann.decrypt(http.result(done)) + ann.decrypt(http.result(unfinished)))
                .isEqualTo("[[30]][[30]]");
        assertThat(http.status(failed, 0).error().code()).isEqualTo(ErrorCode.UNDEFINED_COLUMN);
    }

    @Test
    @Tag("full")
    void aFolderThatLacksItsManifestIsRefusedAndNotEmptied() throws Exception {
        start();
        server.server.close();
        Path manifest = server.data.resolve("owners/ann/manifest.json");
        Files.move(manifest, folder.resolve("away"));
        assertThatThrownBy(() -> new DataFolder(server.data, ServiceLimits.DEFAULTS, ServerKey::load))
                .isInstanceOf(NoSuchFileException.class);
        assertThat(files()).isEqualTo(2);
        server = null;
    }

    @Test
    void theLogHoldsNoTokenAndNoConstant() throws Exception {
        start();
        assertThat(ann.plain("SELECT COUNT(*) FROM numbers WHERE n < 987654321"))
                .isEqualTo("[[2]]");
        assertThatThrownBy(() -> ann.plain("SELECT n FROM numbers WHERE n = 'swordfish'"))
                .isInstanceOfSatisfying(
                        GyreException.class, e -> assertThat(e.position()).isPresent())
                .hasMessageContaining("swordfish");
        http.send("GET", "/" + ann.token + "?sql=swordfish");
        http.send("DELETE", "/v1/tokens/" + ann.token);
        new RawHttp(server.url(), ann.token + "x").send("GET", "/v1/tables");
        server.restart();
        assertThat(String.join("\n", server.log))
                .contains("POST /v1/sql owner=ann", "status=401", "outcome=DONE")
                .doesNotContain(ann.token.substring(5), "987654321", "swordfish", "numbers");
    }

    @Test
    void theDescriptionHasEachRouteWithItsParametersAndEachMessageWithItsFields() throws Exception {
        start();
        JsonObject description = JsonParser.parseString(
                        new String(http.send("GET", "/openapi.json").body(), UTF_8))
                .getAsJsonObject();
        List<String> described = new ArrayList<>();
        description
                .getAsJsonObject("paths")
                .asMap()
                .forEach((path, methods) -> methods.getAsJsonObject().asMap().forEach((method, value) -> {
                    JsonObject operation = value.getAsJsonObject();
                    Set<String> parameters = new TreeSet<>();
                    for (JsonElement each : operation.has("parameters")
                            ? operation.getAsJsonArray("parameters")
                            : List.<JsonElement>of()) {
                        if (each.getAsJsonObject().get("in").getAsString().equals("query")) {
                            parameters.add(each.getAsJsonObject().get("name").getAsString());
                        }
                    }
                    described.add(
                            method.toUpperCase(Locale.ROOT) + " " + path + parameters + operation.has("security"));
                }));
        assertThat(described)
                .containsExactlyInAnyOrderElementsOf(server.server.routes().stream()
                        .map(route -> route.toString()
                                + new TreeSet<>(route.parameters())
                                + (route.caller() == Route.Caller.ANYONE))
                        .toList());
        for (Map.Entry<String, JsonElement> schema : description
                .getAsJsonObject("components")
                .getAsJsonObject("schemas")
                .entrySet()) {
            assertThat(Class.forName("dev.gyre.server.api." + schema.getKey()).getRecordComponents())
                    .extracting(
                            field -> field.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT))
                    .containsExactlyElementsOf(schema.getValue()
                            .getAsJsonObject()
                            .getAsJsonObject("properties")
                            .keySet());
        }
        assertThat(http.text("GET", "/v1/nothing") + http.text("PATCH", "/v1/tables"))
                .startsWith("404")
                .contains("405");
    }

    /** Nothing is bound: an address is only a value until a server is given it. */
    @Test
    void anAddressBeyondLoopbackNeedsTlsOrAProxy() throws Exception {
        InetSocketAddress any = new InetSocketAddress(0);
        refused(ErrorCode.NOT_PERMITTED, "tls-cert", () -> new ListenAddress(any, null, false));
        assertThat(new ListenAddress(any, null, true).address()).isEqualTo(any);
        assertThat(new ListenAddress(any, SSLContext.getInstance("TLS"), false).address())
                .isEqualTo(any);
    }

    @Test
    @Tag("full")
    void servesTls() throws Exception {
        Process openssl = new ProcessBuilder(
                        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test -addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem"
                                .split(" "))
                .directory(folder.toFile())
                .start();
        assertThat(openssl.waitFor()).isZero();
        Path certificate = folder.resolve("cert.pem");
        refused(ErrorCode.INVALID_ARGUMENT, "BEGIN PRIVATE KEY", () -> Tls.serving(certificate, certificate));
        server = new TestServer(
                folder,
                ServiceLimits.DEFAULTS,
                new ListenAddress(
                        ListenAddress.loopback().address(), Tls.serving(certificate, folder.resolve("key.pem")), false),
                QueryOptions.defaults());
        String token = server.token("ann");
        refused(ErrorCode.SERVER_FAILURE, "TLS", () -> new RemoteStore(server.connect(token)).tables());
        try (ServerConnection trusting = new ServerConnection(server.url(), token, Tls.trusting(certificate))) {
            Owner owner = new Owner(folder, trusting, token, Keys.simulated());
            owner.push("numbers", "n\n10\n20\n");
            refused(ErrorCode.MISSING_KEY, "push it", () -> owner.sql(SUM));
            owner.store.pushKey(TestServer.keyFile(folder, owner.key), Progress.NONE);
            assertThat(server.url() + owner.sql(SUM)).startsWith("https://").endsWith("[[30]]");
        }
    }
}
