package dev.gyre.server.http;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.container.IoFunction;
import dev.gyre.server.api.HostPorts;
import dev.gyre.server.jobs.EnginePool;
import dev.gyre.server.jobs.EngineRunner;
import dev.gyre.server.jobs.QueryService;
import dev.gyre.server.jobs.ServerFaults;
import dev.gyre.server.store.DataFolder;
import dev.gyre.server.store.ServiceLimits;
import dev.gyre.sql.QueryOptions;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A running server. Each request has a virtual thread, and queries have workers of their own. */
public final class GyreServer implements Closeable {
    private static final int BACKLOG = 1024;

    static {
        // The JDK's server reads these once. Without the first, each small response waits 40 ms for an acknowledgement.
        Map.of(
                        "sun.net.httpserver.nodelay",
                        "true",
                        "jdk.httpserver.maxConnections",
                        "4096",
                        "sun.net.httpserver.maxIdleConnections",
                        "4096",
                        // Longer than a client keeps a connection, so that none is closed just as it is used again.
                        "sun.net.httpserver.idleInterval",
                        "120",
                        "sun.net.httpserver.maxReqHeaderSize",
                        "32768",
                        // A client that reads no answer until it has sent its body must still get a refusal.
                        "sun.net.httpserver.drainAmount",
                        String.valueOf(16 << 20))
                .forEach(System.getProperties()::putIfAbsent);
    }

    /**
     * How a server runs.
     *
     * @param engines with devices that the caller has opened, and closes after the server
     * @param queries the operator's options for every query
     * @param keyReader reads a stored server key
     * @param log takes a line at a time, from any thread
     */
    public record Settings(
            Path data,
            ListenAddress listen,
            ServiceLimits limits,
            EngineOptions engines,
            QueryOptions queries,
            IoFunction<Path, ServerKey> keyReader,
            Consumer<String> log) {}

    private final Settings settings;
    private final DataFolder data;
    private final HttpServer http;
    private final EnginePool engines;
    private final QueryService queries;
    private final Router router;
    private final RateLimiter rates;
    private final StallWatch watch = new StallWatch();
    private final ScheduledExecutorService clock =
            Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory());
    private final ExecutorService requests = Executors.newVirtualThreadPerTaskExecutor();

    private GyreServer(Settings settings, DataFolder data, UnaryOperator<QueryService.Runner> runner)
            throws IOException {
        this.settings = settings;
        this.data = data;
        engines = new EnginePool(settings.engines(), settings.keyReader());
        http = bind(settings.listen());
        try {
            queries = new QueryService(
                    data,
                    settings.limits(),
                    runner.apply(new EngineRunner(engines, settings.queries())),
                    settings.log());
        } catch (IOException | RuntimeException e) {
            http.stop(0);
            throw e;
        }
        rates = new RateLimiter(settings.limits().rate());
        ServerMetrics metrics = new ServerMetrics(queries, engines);
        router = new Router(
                new Endpoints(data, queries, metrics).routes(), data.tokens(), rates, watch, metrics, settings.log());
        http.createContext("/", router::handle);
        http.setExecutor(exchange -> requests.execute(() -> {
            watch.begin();
            try {
                exchange.run();
            } finally {
                watch.end();
            }
        }));
        http.start();
        Future<?> _ = clock.scheduleWithFixedDelay(() -> tick(Instant.now()), 1, 1, TimeUnit.SECONDS);
    }

    public static GyreServer start(Settings settings) throws IOException {
        return start(settings, UnaryOperator.identity());
    }

    /** Tests hold queries back, by wrapping what runs them. */
    static GyreServer start(Settings settings, UnaryOperator<QueryService.Runner> runner) throws IOException {
        DataFolder data = new DataFolder(settings.data(), settings.limits(), settings.keyReader());
        try {
            return new GyreServer(settings, data, runner);
        } catch (IOException | RuntimeException e) {
            data.close();
            throw e;
        }
    }

    private static HttpServer bind(ListenAddress listen) throws IOException {
        try {
            if (listen.tls() == null) {
                return HttpServer.create(listen.address(), BACKLOG);
            }
            HttpsServer https = HttpsServer.create(listen.address(), BACKLOG);
            https.setHttpsConfigurator(new HttpsConfigurator(listen.tls()));
            return https;
        } catch (BindException e) {
            throw HostPorts.cannotListen(listen.address(), e);
        }
    }

    public URI url() {
        return URI.create((settings.listen().tls() == null ? "http://" : "https://")
                + HostPorts.authority(
                        settings.listen().address(), http.getAddress().getPort()));
    }

    List<Route> routes() {
        return router.routes();
    }

    /** Applies the limits on time. */
    void tick(Instant now) {
        try {
            watch.interruptStalled(now);
            rates.trim();
            queries.expire(now);
        } catch (IOException | RuntimeException e) {
            GyreException _ = ServerFaults.refusal(e, settings.log());
        }
    }

    @Override
    public void close() throws IOException {
        http.stop(0);
        clock.close();
        requests.shutdownNow();
        requests.close();
        queries.close();
        engines.close();
        data.close();
    }
}
