package dev.gyre.server.client;

import static dev.gyre.server.client.ServerConnection.escape;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.server.api.QueryStatus;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.query.result.NamelessFile;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Queries on a server: each is sent, awaited, downloaded and deleted. It needs no secret key. */
public final class RemoteQueries {
    /** The server answers as soon as a query ends. This is only how often progress is heard, and a cancellation noticed. */
    private static final int WAIT_MILLISECONDS = 250;

    private static final Duration SHORT_REQUEST = Duration.ofMinutes(1);
    private static final Duration GOODBYE = Duration.ofSeconds(5);

    private final ServerConnection server;
    private final Set<String> open = ConcurrentHashMap.newKeySet();

    public RemoteQueries(ServerConnection server) {
        this.server = server;
    }

    /** Runs SQL that the server reads, with its constants. Throwing from the progress cancels it. */
    public FetchedResult runPlain(String sql, QueryMethod method, Progress progress) throws IOException {
        return runPlain(sql, List.of(), method, progress);
    }

    /** The same, on the versions of the tables for which it was checked. */
    FetchedResult runPlain(String sql, List<String> versions, QueryMethod method, Progress progress)
            throws IOException {
        return run("sql", sql.getBytes(UTF_8), versions, method, progress);
    }

    /** Runs a query on the versions of the tables for which it was prepared. */
    FetchedResult runPrepared(byte[] prepared, List<String> versions, QueryMethod method, Progress progress)
            throws IOException {
        return run("queries", prepared, versions, method, progress);
    }

    private FetchedResult run(String route, byte[] query, List<String> versions, QueryMethod method, Progress progress)
            throws IOException {
        String order = "?method=" + method
                + versions.stream()
                        .map(version -> "&version=" + escape(version))
                        .collect(Collectors.joining());
        QueryStatus status = server.call(
                server.request(route + order).POST(HttpRequest.BodyPublishers.ofByteArray(query)), QueryStatus.class);
        String path = "queries/" + escape(status.id());
        open.add(path);
        try {
            while (!status.state().isFinal()) {
                progress.report(status.done(), status.total());
                status = server.call(
                        server.request(path + "?wait=" + WAIT_MILLISECONDS).timeout(SHORT_REQUEST), QueryStatus.class);
            }
            if (status.error() != null) {
                throw status.error().exception();
            }
            try (InputStream result = server.send(
                            server.request(path + "/result").timeout(SHORT_REQUEST))
                    .body()) {
                return new FetchedResult(NamelessFile.of(result::transferTo), status.notes());
            }
        } finally {
            delete(path);
        }
    }

    /** Cancels the queries that are under way, for a process that is told to end. */
    public void cancelAll() {
        open.forEach(this::delete);
    }

    private void delete(String path) {
        boolean interrupted = Thread.interrupted();
        try {
            server.call(server.request(path).timeout(GOODBYE).DELETE());
        } catch (IOException | GyreException _) {
            // It expires by itself.
        } finally {
            open.remove(path);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
