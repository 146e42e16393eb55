package dev.gyre.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.gyre.GyreException;
import dev.gyre.server.api.Json;
import dev.gyre.server.api.TokenInfo;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request and its response. Every wait for the client goes through the {@link StallWatch}. */
final class HttpCall {
    private static final int BUFFER_BYTES = 1 << 16;

    private final HttpExchange exchange;
    private final StallWatch watch;
    private final Map<String, List<String>> parameters = new HashMap<>();
    private List<String> pathValues = List.of();
    private @Nullable TokenInfo token;

    HttpCall(HttpExchange exchange, StallWatch watch) {
        this.exchange = exchange;
        this.watch = watch;
    }

    /** The path's segments, each decoded by itself, so that a name may hold a slash. */
    List<String> segments() {
        return Stream.of(Objects.requireNonNullElse(exchange.getRequestURI().getRawPath(), "")
                        .split("/", -1))
                .map(segment -> URLDecoder.decode(segment.replace("+", "%2B"), UTF_8))
                .toList();
    }

    /** Reads the path's values and the query string as this route's. */
    void bind(Route route) {
        pathValues = route.match(segments()).orElseThrow();
        String query = exchange.getRequestURI().getRawQuery();
        for (String pair : query == null || query.isEmpty() ? new String[0] : query.split("&")) {
            String[] parts = pair.split("=", 2);
            if (!route.parameters().contains(parts[0]) || parts.length < 2) {
                throw new GyreException(route + " takes "
                        + (route.parameters().isEmpty()
                                ? "no parameters"
                                : "only " + new TreeSet<>(route.parameters()) + ", each as name=value"));
            }
            parameters.computeIfAbsent(parts[0], _ -> new ArrayList<>()).add(URLDecoder.decode(parts[1], UTF_8));
        }
    }

    void authenticate(TokenInfo token) {
        this.token = token;
    }

    TokenInfo token() {
        return Objects.requireNonNull(token);
    }

    /** For the log. */
    String who() {
        return token == null ? "" : " owner=" + token.owner() + " token_id=" + token.id();
    }

    String pathValue(int index) {
        return pathValues.get(index);
    }

    List<String> parameters(String name) {
        return parameters.getOrDefault(name, List.of());
    }

    Optional<String> parameter(String name) {
        return parameters(name).stream().findFirst();
    }

    static long number(String name, String text, long most) {
        if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) > most) {
            throw new GyreException(name + " must be a whole number from 0 to " + most);
        }
        return Long.parseLong(text);
    }

    Optional<String> header(String name) {
        return Optional.ofNullable(exchange.getRequestHeaders().getFirst(name));
    }

    void setHeader(String name, String value) {
        exchange.getResponseHeaders().set(name, value);
    }

    /** The length that the client has announced, or 0. */
    long length() {
        return header("Content-Length")
                .map(text -> number("Content-Length", text, Long.MAX_VALUE))
                .orElse(0L);
    }

    InputStream body() {
        return new FilterInputStream(exchange.getRequestBody()) {
            @Override
            public int read() throws IOException {
                return watch.timed(in::read);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return watch.timed(() -> in.read(bytes, offset, length));
            }
        };
    }

    /** The response's status, or -1 before there is one. */
    int status() {
        return exchange.getResponseCode();
    }

    void respond(int status) throws IOException {
        start(status, -1);
    }

    void respond(int status, Object json) throws IOException {
        respond(status, "application/json", Json.write(json));
    }

    void respond(int status, String type, byte[] content) throws IOException {
        respond(status, type, new ByteArrayInputStream(content), content.length);
    }

    /** Sends a whole file, and closes it. */
    void respond(SeekableByteChannel file) throws IOException {
        try (file) {
            respond(200, "application/octet-stream", Channels.newInputStream(file.position(0)), file.size());
        }
    }

    private void respond(int status, String type, InputStream content, long length) throws IOException {
        setHeader("Content-Type", type);
        if (exchange.getRequestMethod().equals("HEAD")) {
            start(status, -1);
            return;
        }
        start(status, length);
        OutputStream out = exchange.getResponseBody();
        for (byte[] part = content.readNBytes(BUFFER_BYTES); part.length > 0; part = content.readNBytes(BUFFER_BYTES)) {
            byte[] bytes = part;
            watch.timed(() -> {
                out.write(bytes);
                out.flush();
                return out;
            });
        }
    }

    private void start(int status, long length) throws IOException {
        setHeader("Cache-Control", "no-store");
        watch.timed(() -> {
            exchange.sendResponseHeaders(status, length);
            return exchange;
        });
    }
}
