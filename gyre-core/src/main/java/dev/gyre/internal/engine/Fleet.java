package dev.gyre.internal.engine;

import dev.gyre.Cost;
import dev.gyre.Progress;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.io.KeyId;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Device;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The inside of an engine: its devices under one key, and the runs in flight. */
public final class Fleet implements AutoCloseable {
    private final List<Site> sites;
    private final List<Device> owned;
    private final Runs runs = new Runs();

    /** Closing it closes the {@code owned} devices. */
    Fleet(List<Site> sites, List<Device> owned) {
        this.sites = List.copyOf(sites);
        this.owned = List.copyOf(owned);
    }

    public ServerMaterial key() {
        return sites.getFirst().key();
    }

    public List<Site> sites() {
        return sites;
    }

    public Cost cost(Graph graph, long rows, Map<String, Long> sizes) {
        return new Planner(sites, sizes).plan(graph, graph.rowsOfRun(rows)).cost(Bindings.of(sizes));
    }

    /** Checks the inputs and plans. What it returns does the run, and gives the outputs to {@code wrap}. */
    public <T> Callable<T> prepare(
            Graph graph,
            Map<String, BlockColumn> given,
            Collector collector,
            Progress progress,
            Function<Map<String, BlockColumn>, T> wrap) {
        Inputs inputs = Inputs.check(graph, given, key().id());
        given.forEach((name, column) -> Compression.requireReadable(column, key(), "the input '" + name + "'"));
        KeyId owner = inputs.keyWith(key().id());
        Schedule schedule = new Planner(sites, inputs.sizes()).plan(graph, inputs.rows());
        Runner runner =
                new Runner(progress, schedule.cost(Bindings.of(inputs.sizes())).bootstraps());
        return () -> {
            runner.advance(0);
            Map<String, BlockColumn> outputs = runner.run(schedule, inputs, collector);
            Map<String, BlockColumn> inOrder = new LinkedHashMap<>();
            graph.outputs()
                    .keySet()
                    .forEach(name -> inOrder.put(
                            name, Objects.requireNonNull(outputs.get(name)).under(owner)));
            return wrap.apply(inOrder);
        };
    }

    /** Runs work here. It is interrupted if this is closed. */
    public <T> T call(Callable<T> work) {
        return runs.call(work);
    }

    /** Runs work on another thread, which is interrupted if the future is cancelled or this is closed. */
    public <T> CompletableFuture<T> submit(Callable<T> work) {
        return runs.submit(work);
    }

    @Override
    public void close() {
        runs.close();
        owned.forEach(Device::close);
    }
}
