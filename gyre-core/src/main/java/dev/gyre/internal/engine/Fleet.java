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
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/** The inside of an engine: its devices under one key, and the runs in flight. */
public final class Fleet implements AutoCloseable {
    private final List<Site> sites;
    private final List<Device> owned;

    /** Threads are kept: starting one, and its first call to a GPU, would be much of a short run. */
    private final ExecutorService runs = Executors.newCachedThreadPool(Tasks.THREADS);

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

    /** Checks the inputs and plans on the caller's thread, then runs on another and gives the outputs to {@code wrap}. */
    public <T> CompletableFuture<T> start(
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
        return submit(() -> {
            runner.advance(0);
            Map<String, BlockColumn> outputs = runner.run(schedule, inputs, collector);
            Map<String, BlockColumn> inOrder = new LinkedHashMap<>();
            graph.outputs()
                    .keySet()
                    .forEach(name -> inOrder.put(
                            name, Objects.requireNonNull(outputs.get(name)).under(owner)));
            return wrap.apply(inOrder);
        });
    }

    /** Runs work on a thread that is interrupted if the future is cancelled or this is closed. */
    public <T> CompletableFuture<T> submit(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Future<?> running;
        try {
            running = runs.submit(() -> {
                try {
                    result.complete(work.call());
                } catch (InterruptedException _) {
                    result.completeExceptionally(new CancellationException("the engine was closed"));
                } catch (Throwable failure) {
                    result.completeExceptionally(failure);
                }
            });
        } catch (RejectedExecutionException e) {
            throw new IllegalStateException("the engine is closed", e);
        }
        var _ = result.whenComplete((_, _) -> {
            if (result.isCancelled()) {
                running.cancel(true);
            }
        });
        return result;
    }

    @Override
    public void close() {
        runs.shutdownNow();
        runs.close();
        owned.forEach(Device::close);
    }
}
