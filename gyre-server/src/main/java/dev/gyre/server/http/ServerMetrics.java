package dev.gyre.server.http;

import dev.gyre.server.api.QueryStatus.State;
import dev.gyre.server.jobs.EnginePool;
import dev.gyre.server.jobs.QueryService;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts in Prometheus's text format. Anyone who reaches the server may read them, so they name no owner and no table. */
final class ServerMetrics {
    private final QueryService queries;
    private final EnginePool engines;
    private final Map<String, LongAdder> requests = new ConcurrentSkipListMap<>();

    ServerMetrics(QueryService queries, EnginePool engines) {
        this.queries = queries;
        this.engines = engines;
    }

    void count(String route, int status) {
        requests.computeIfAbsent("{route=\"" + route + "\",status=\"" + status + "\"}", _ -> new LongAdder())
                .increment();
    }

    String text() {
        Runtime runtime = Runtime.getRuntime();
        return family("gyre_requests_total", "counter", "HTTP requests that were answered.", requests)
                + family("gyre_queries", "gauge", "Queries that wait or run.", byState(State.QUEUED, State.RUNNING))
                + family(
                        "gyre_queries_ended_total",
                        "counter",
                        "Queries that a worker has ended.",
                        byState(State.DONE, State.FAILED))
                + family(
                        "gyre_query_seconds_total",
                        "counter",
                        "The time that queries have run.",
                        Map.of("", queries.seconds()))
                + family(
                        "gyre_key_loads_total",
                        "counter",
                        "Server keys that were read for a query.",
                        Map.of("", engines.loads()))
                + family(
                        "gyre_heap_bytes",
                        "gauge",
                        "The Java heap in use.",
                        Map.of("", runtime.totalMemory() - runtime.freeMemory()));
    }

    private Map<String, Long> byState(State... states) {
        Map<String, Long> counts = new LinkedHashMap<>();
        for (State state : states) {
            counts.put("{state=\"" + state.name().toLowerCase(Locale.ROOT) + "\"}", queries.count(state));
        }
        return counts;
    }

    private static String family(String name, String type, String help, Map<String, ? extends Number> samples) {
        StringBuilder text = new StringBuilder("# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n");
        samples.forEach((labels, value) ->
                text.append(name).append(labels).append(' ').append(value).append('\n'));
        return text.toString();
    }
}
