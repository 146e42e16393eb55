package dev.gyre.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.server.api.Json;
import dev.gyre.server.api.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Requests to one server with one token. A refusal is the server's {@link GyreException}. Any number of threads may use it. */
public final class ServerConnection implements AutoCloseable {
    private static final int JSON_BYTES = 64 << 20;

    private final String base;
    private final String token;
    private final HttpClient http;

    /** Connects to nothing yet. Without {@code trust} it trusts the authorities that Java does. */
    public ServerConnection(String url, String token, @Nullable SSLContext trust) {
        base = requireSafe(url);
        this.token = token.strip();
        if (!this.token.matches("[!-~]+")) {
            throw new GyreException(
                    ErrorCode.NOT_AUTHENTICATED, "a token is one word of letters and digits, and this is not");
        }
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
        http = (trust == null ? builder : builder.sslContext(trust)).build();
    }

    /** The URL without its last slash, if a token may be sent to it. */
    static String requireSafe(String url) {
        Matcher parts = Pattern.compile("(?i)(https?)://([a-z0-9.-]+|\\[[0-9a-f:.]+])(:[0-9]{1,5})?(/[\\w.~/-]*)?")
                .matcher(url.strip());
        if (!parts.matches()) {
            throw new GyreException("a server's URL is like https://gyre.example.com:8420 or http://127.0.0.1:8420");
        }
        if (parts.group(1).equalsIgnoreCase("http")
                && !parts.group(2).matches("(?i)localhost|127(\\.[0-9]+){3}|\\[(::1|0:0:0:0:0:0:0:1)]")) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    "the token would cross the network unencrypted; http is for this machine alone, so write https");
        }
        return url.strip().replaceFirst("/+$", "");
    }

    /** Text as one segment of a path, or as a parameter's value. */
    static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(base + "/v1/" + path)).header("Authorization", "Bearer " + token);
    }

    /** A response that is no refusal, whose body the caller closes. */
    HttpResponse<InputStream> send(HttpRequest.Builder request) throws IOException {
        HttpResponse<InputStream> response;
        try {
            response = http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the request was interrupted");
        } catch (SSLException e) {
            throw new GyreException(
                    ErrorCode.SERVER_FAILURE,
                    "cannot set up TLS with " + base + ": " + e.getMessage(),
                    e,
                    Remedy.of("trust a certificate of your own", Remedy.Setting.CA));
        } catch (IOException e) {
            throw new GyreException(
                    ErrorCode.SERVER_FAILURE,
                    e instanceof ConnectException
                            ? "cannot connect to " + base + "; check the URL, and that the server is running"
                            : "the connection to " + base + " failed: " + e.getMessage(),
                    e);
        }
        if (response.statusCode() < 300) {
            return response;
        }
        if (!response.headers().firstValue("Content-Type").equals(Optional.of("application/json"))) {
            response.body().close();
            throw new GyreException(
                    ErrorCode.SERVER_FAILURE,
                    base + " answered with status " + response.statusCode() + ", and not as a Gyre server does");
        }
        throw read(response, Problem.class).exception();
    }

    <T> T call(HttpRequest.Builder request, Class<T> answer) throws IOException {
        return read(send(request), answer);
    }

    void call(HttpRequest.Builder request) throws IOException {
        byte[] _ = body(send(request), JSON_BYTES);
    }

    static byte[] body(HttpResponse<InputStream> response, int limit) throws IOException {
        try (InputStream in = response.body()) {
            byte[] bytes = in.readNBytes(limit);
            if (in.read() >= 0) {
                throw new GyreException(
                        ErrorCode.LIMIT_EXCEEDED, "the server's answer has more than " + limit + " bytes, the limit");
            }
            return bytes;
        }
    }

    private static <T> T read(HttpResponse<InputStream> response, Class<T> type) throws IOException {
        return Json.read("the server's answer", body(response, JSON_BYTES), type);
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
