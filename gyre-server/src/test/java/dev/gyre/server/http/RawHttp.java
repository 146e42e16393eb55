package dev.gyre.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.server.api.Json;
import dev.gyre.server.api.QueryStatus;
import dev.gyre.server.store.Folders;
import dev.gyre.sql.query.result.NamelessFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Requests as any HTTP client would send them. */
record RawHttp(String url, String token) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    HttpResponse<byte[]> send(String method, String path, HttpRequest.BodyPublisher body) throws Exception {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).method(method, body);
        return HTTP.send(
                (token.isEmpty() ? request : request.header("Authorization", "Bearer " + token)).build(),
                HttpResponse.BodyHandlers.ofByteArray());
    }

    HttpResponse<byte[]> send(String method, String path) throws Exception {
        return send(method, path, HttpRequest.BodyPublishers.noBody());
    }

    /** The status, and then the body. */
    String text(String method, String path, byte[] body) throws Exception {
        HttpResponse<byte[]> response = send(method, path, HttpRequest.BodyPublishers.ofByteArray(body));
        return response.statusCode() + " " + new String(response.body(), UTF_8);
    }

    String text(String method, String path) throws Exception {
        return text(method, path, new byte[0]);
    }

    /** The path of a query that the server has accepted. */
    String submit(String sql) throws Exception {
        HttpResponse<byte[]> response = send("POST", "/v1/sql", HttpRequest.BodyPublishers.ofString(sql));
        assertThat(response.statusCode()).isEqualTo(202);
        return response.headers().firstValue("Location").orElseThrow();
    }

    QueryStatus status(String query, int wait) throws Exception {
        return Json.read("the status", send("GET", query + "?wait=" + wait).body(), QueryStatus.class);
    }

    SeekableByteChannel result(String query) throws Exception {
        assertThat(status(query, 30_000).state()).isEqualTo(QueryStatus.State.DONE);
        byte[] bytes = send("GET", query + "/result").body();
        return NamelessFile.of(out -> out.write(bytes));
    }

    /** Starts an upload, and returns once the first half of it has reached the server's disk. */
    Socket halfAnUpload(String path, byte[] file, Path data) throws Exception {
        Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), URI.create(url).getPort());
        socket.getOutputStream()
                .write(("PUT " + path + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token
                                + "\r\nContent-Length: " + file.length + "\r\n\r\n")
                        .getBytes(UTF_8));
        socket.getOutputStream().write(file, 0, file.length / 2);
        while (unfinished(data) == 0) {
            Thread.sleep(10);
        }
        return socket;
    }

    /** The writes that are under way, or were cut off, in the folders of the owner {@code ann}. */
    static long unfinished(Path data) throws IOException {
        long count = 0;
        for (String folder : List.of("files", "queries")) {
            Path path = data.resolve("owners/ann/" + folder);
            count += Files.exists(path)
                    ? Folders.list(path).stream()
                            .filter(file -> Folders.name(file).startsWith(".gyre-"))
                            .count()
                    : 0;
        }
        return count;
    }
}
