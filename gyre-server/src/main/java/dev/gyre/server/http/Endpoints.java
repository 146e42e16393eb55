package dev.gyre.server.http;

import static dev.gyre.server.http.Route.Caller.ANYONE;
import static dev.gyre.server.http.Route.Caller.CONTRIBUTOR;
import static dev.gyre.server.http.Route.Caller.OWNER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.api.QueryStatus;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.jobs.QueryJob;
import dev.gyre.server.jobs.QueryOrder;
import dev.gyre.server.jobs.QueryService;
import dev.gyre.server.store.DataFolder;
import dev.gyre.server.store.Manifest;
import dev.gyre.server.store.OwnerStore;
import dev.gyre.server.store.OwnerStore.Change;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.server.store.Snapshot;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.query.result.NamelessFile;
import dev.gyre.sql.table.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What each route does. A handler reaches only the folder of its token's owner. */
final class Endpoints {
    private static final long LONGEST_WAIT_MILLISECONDS = 30_000;

    private final DataFolder data;
    private final QueryService queries;
    private final ServerMetrics metrics;

    Endpoints(DataFolder data, QueryService queries, ServerMetrics metrics) {
        this.data = data;
        this.queries = queries;
        this.metrics = metrics;
    }

    List<Route> routes() {
        return List.of(
                Route.of("GET /health", ANYONE, call -> call.respond(200, Map.of("status", "ok"))),
                Route.of(
                        "GET /metrics",
                        ANYONE,
                        call -> call.respond(
                                200,
                                "text/plain; version=0.0.4; charset=utf-8",
                                metrics.text().getBytes(UTF_8))),
                Route.of("GET /openapi.json", ANYONE, Endpoints::describe),
                Route.of("GET /v1/token", CONTRIBUTOR, call -> call.respond(200, call.token())),
                Route.of(
                        "GET /v1/tokens",
                        OWNER,
                        call -> call.respond(
                                200, data.tokens().list(call.token().owner()))),
                Route.of("POST /v1/tokens?table", OWNER, this::issueToken),
                Route.of("DELETE /v1/tokens/{id}", OWNER, this::revokeToken),
                Route.of(
                        "GET /v1/keys",
                        OWNER,
                        call -> call.respond(
                                200,
                                owner(call).manifest().keys().stream()
                                        .map(Manifest.StoredKey::info)
                                        .toList())),
                Route.of("POST /v1/keys?check", OWNER, this::putKey),
                Route.of("DELETE /v1/keys/{id}", OWNER, this::dropKey),
                Route.of(
                        "GET /v1/tables",
                        OWNER,
                        call -> call.respond(
                                200,
                                owner(call).manifest().tables().stream()
                                        .map(Manifest.StoredTable::info)
                                        .toList())),
                Route.of(
                        "GET /v1/tables/{name}",
                        OWNER,
                        call -> call.respond(
                                200,
                                owner(call).manifest().table(call.pathValue(0)).info())),
                Route.of("PUT /v1/tables/{name}?replace&check", OWNER, this::putTable),
                Route.of("DELETE /v1/tables/{name}", OWNER, this::dropTable),
                Route.of("POST /v1/tables/{name}/files?check", CONTRIBUTOR, this::addFile),
                Route.of("GET /v1/tables/{name}/files/{number}?version", OWNER, this::getFile),
                Route.of("GET /v1/tables/{name}/outline?version", OWNER, this::getOutline),
                Route.of("POST /v1/queries?method&version", OWNER, call -> submit(call, true)),
                Route.of("POST /v1/sql?method&version", OWNER, call -> submit(call, false)),
                Route.of(
                        "GET /v1/queries",
                        OWNER,
                        call -> call.respond(
                                200,
                                queries.list(owner(call)).stream()
                                        .map(QueryJob::status)
                                        .toList())),
                Route.of("GET /v1/queries/{id}?wait", OWNER, this::awaitQuery),
                Route.of(
                        "GET /v1/queries/{id}/result",
                        OWNER,
                        call -> call.respond(Files.newByteChannel(job(call).result()))),
                Route.of("DELETE /v1/queries/{id}", OWNER, this::deleteQuery));
    }

    private static void describe(HttpCall call) throws IOException {
        try (InputStream in = Objects.requireNonNull(Endpoints.class.getResourceAsStream("openapi.json"))) {
            call.respond(200, "application/json", in.readAllBytes());
        }
    }

    /** Owners' tokens come from the operator alone, so that a stolen one cannot make itself a successor. */
    private void issueToken(HttpCall call) throws IOException {
        String table = call.parameter("table")
                .orElseThrow(() -> new GyreException("name the table to which the token may add files"));
        call.respond(201, data.tokens().issue(call.token().owner(), table));
    }

    private void revokeToken(HttpCall call) throws IOException {
        data.tokens().revoke(call.pathValue(0), call.token().owner());
        call.respond(204);
    }

    private void putKey(HttpCall call) throws IOException {
        if (proceeds(call)) {
            call.respond(201, owner(call).putKey(call.body()));
        }
    }

    private void dropKey(HttpCall call) throws IOException {
        owner(call).dropKey(call.pathValue(0));
        call.respond(204);
    }

    private void putTable(HttpCall call) throws IOException {
        upload(
                call,
                switch (call.parameter("replace").orElse("false")) {
                    case "true" -> Change.REPLACE;
                    case "false" -> Change.CREATE;
                    default -> throw new GyreException("replace must be true or false");
                });
    }

    private void addFile(HttpCall call) throws IOException {
        String only = call.token().table();
        if (only != null && !Names.fold(only).equals(Names.fold(call.pathValue(0)))) {
            throw onlyContributes(only);
        }
        upload(call, only == null ? Change.ADD : Change.CONTRIBUTE);
    }

    static GyreException onlyContributes(String table) {
        return new GyreException(ErrorCode.NOT_PERMITTED, "this token may only add files to the table " + table);
    }

    /** The answer is empty, so that a contributor learns nothing of the others' files. */
    private void upload(HttpCall call, Change change) throws IOException {
        owner(call).requireAllowed(call.pathValue(0), change);
        if (proceeds(call)) {
            TableInfo _ = owner(call).putTable(call.pathValue(0), change, call.body());
            call.respond(201);
        }
    }

    /** Checks an upload's size. With {@code check}, the client only asks whether a file of that size would be taken. */
    private boolean proceeds(HttpCall call) throws IOException {
        Optional<Long> check = call.parameter("check").map(size -> HttpCall.number("check", size, Long.MAX_VALUE));
        owner(call).requireRoom(check.orElse(call.length()));
        if (check.isPresent()) {
            call.respond(204);
        }
        return check.isEmpty();
    }

    private void dropTable(HttpCall call) throws IOException {
        owner(call).dropTable(call.pathValue(0));
        call.respond(204);
    }

    private void getFile(HttpCall call) throws IOException {
        int number = (int) HttpCall.number("a file's number", call.pathValue(1), ServiceLimits.FILES);
        try (Snapshot tables = owner(call).snapshot(Set.copyOf(call.parameters("version")))) {
            call.respond(Files.newByteChannel(tables.ownFile(call.pathValue(0), number)));
        }
    }

    private void getOutline(HttpCall call) throws IOException {
        try (Snapshot tables = owner(call).snapshot(Set.copyOf(call.parameters("version")))) {
            call.respond(NamelessFile.of(out -> tables.outline(call.pathValue(0), out)));
        }
    }

    private void submit(HttpCall call, boolean prepared) throws IOException {
        String name = call.parameter("method").orElse("auto");
        QueryMethod method = Stream.of(QueryMethod.values())
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new GyreException("method must be auto, scan or bootstrap"));
        QueryOrder order = new QueryOrder(prepared, method, Set.copyOf(call.parameters("version")));
        QueryStatus status =
                queries.submit(owner(call), order, call.body(), call.length()).status();
        call.setHeader("Location", "/v1/queries/" + status.id());
        call.respond(202, status);
    }

    private void awaitQuery(HttpCall call) throws IOException, InterruptedException {
        long wait = HttpCall.number("wait", call.parameter("wait").orElse("0"), LONGEST_WAIT_MILLISECONDS);
        call.respond(200, job(call).await(Duration.ofMillis(wait)));
    }

    private void deleteQuery(HttpCall call) throws IOException {
        queries.delete(job(call));
        call.respond(204);
    }

    private OwnerStore owner(HttpCall call) throws IOException {
        return data.owner(call.token().owner());
    }

    private QueryJob job(HttpCall call) throws IOException {
        return queries.find(owner(call), call.pathValue(0));
    }
}
