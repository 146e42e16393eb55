package dev.gyre.server.http;

import com.sun.net.httpserver.HttpExchange;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.api.Problem;
import dev.gyre.server.api.TokenInfo;
import dev.gyre.server.jobs.ServerFaults;
import dev.gyre.server.store.TokenFolder;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Takes each request to its route, past its token and its rate, and logs it. The log has a route's pattern and an
 * error's code. It never has the path, a header, the body or the error's message, any of which could hold a secret.
 */
final class Router {
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+) *");

    private final List<Route> routes;
    private final TokenFolder tokens;
    private final RateLimiter rates;
    private final StallWatch watch;
    private final ServerMetrics metrics;
    private final Consumer<String> log;

    Router(
            List<Route> routes,
            TokenFolder tokens,
            RateLimiter rates,
            StallWatch watch,
            ServerMetrics metrics,
            Consumer<String> log) {
        this.routes = routes;
        this.tokens = tokens;
        this.rates = rates;
        this.watch = watch;
        this.metrics = metrics;
        this.log = log;
    }

    List<Route> routes() {
        return routes;
    }

    /** The watch is timing the request's head when this starts, and what is left of its body when this ends. */
    void handle(HttpExchange exchange) throws IOException {
        watch.end();
        long start = System.nanoTime();
        HttpCall call = new HttpCall(exchange, watch);
        String name = "unknown";
        String outcome = "";
        try {
            List<String> segments = call.segments();
            List<Route> atPath = routes.stream()
                    .filter(route -> route.match(segments).isPresent())
                    .toList();
            Route route = atPath.stream()
                    .filter(each -> each.method().equals(exchange.getRequestMethod()))
                    .findFirst()
                    .orElse(null);
            if (route == null) {
                call.setHeader("Allow", atPath.stream().map(Route::method).collect(Collectors.joining(", ")));
                call.respond(
                        atPath.isEmpty() ? 404 : 405,
                        Problem.of(new GyreException(
                                ErrorCode.NOT_FOUND, "there is no such route; /openapi.json lists them")));
            } else {
                name = route.toString();
                serve(route, call);
            }
        } catch (StallWatch.Disconnected e) {
            outcome = " error=DISCONNECTED";
            throw e;
        } catch (IOException | InterruptedException | RuntimeException | VirtualMachineError e) {
            GyreException refusal = ServerFaults.refusal(e, log);
            outcome = " error=" + refusal.code();
            if (call.status() > 0) {
                throw new IOException("the response was cut short", e);
            }
            refuse(call, refusal);
        } finally {
            metrics.count(name, Math.max(0, call.status()));
            log.accept(name + call.who() + " status=" + Math.max(0, call.status()) + outcome + " ms="
                    + (System.nanoTime() - start) / 1_000_000);
            watch.begin();
            exchange.close();
        }
    }

    private void serve(Route route, HttpCall call) throws IOException, InterruptedException {
        if (route.caller() == Route.Caller.ANYONE) {
            route.handler().handle(call);
            return;
        }
        Matcher bearer = BEARER.matcher(call.header("Authorization").orElse(""));
        if (!bearer.matches()) {
            throw new GyreException(
                    ErrorCode.NOT_AUTHENTICATED, "the request needs the header Authorization: Bearer TOKEN");
        }
        TokenInfo token = tokens.check(bearer.group(1))
                .orElseThrow(() -> new GyreException(
                        ErrorCode.NOT_AUTHENTICATED, "the server does not know this token, or it was revoked"));
        call.authenticate(token);
        rates.enter(token.id());
        try {
            if (route.caller() == Route.Caller.OWNER && token.table() != null) {
                throw Endpoints.onlyContributes(token.table());
            }
            call.bind(route);
            route.handler().handle(call);
        } finally {
            rates.leave(token.id());
        }
    }

    private static void refuse(HttpCall call, GyreException refusal) throws IOException {
        int status = switch (refusal.code()) {
            case NOT_AUTHENTICATED -> 401;
            case NOT_PERMITTED -> 403;
            case NOT_FOUND, UNDEFINED_TABLE -> 404;
            case ALREADY_EXISTS, IN_USE -> 409;
            case LIMIT_EXCEEDED -> 413;
            case BUSY -> 429;
            case SERVER_FAILURE -> 500;
            default -> 400;
        };
        if (status == 401) {
            call.setHeader("WWW-Authenticate", "Bearer");
        } else if (status == 429) {
            call.setHeader("Retry-After", "1");
        }
        call.respond(status, Problem.of(refusal));
    }
}
