package dev.gyre.sql.query.run;

import dev.gyre.internal.engine.Tasks;
import dev.gyre.internal.io.IoConsumer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Three stages at once: the caller prepares runs, some of them compute side by side, and their results are used in
 * order, one at a time. Each stage waits when it is ahead of the next, so memory is bounded.
 */
final class Pipeline<T> implements AutoCloseable {
    private record Flight<T>(Future<T> result, long bytes, IoConsumer<T> use) {}

    private final Overlap overlap;
    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("gyre-query-", 0).daemon().factory());
    private final Deque<Flight<T>> flights = new ArrayDeque<>();
    private Future<?> using = CompletableFuture.completedFuture(null);
    private long bytesInFlight;

    Pipeline(Overlap overlap) {
        this.overlap = overlap;
    }

    /** Starts a run that takes so much of the device's memory, once there is room. Throws what an earlier stage threw. */
    void submit(long bytes, Callable<T> run, IoConsumer<T> use) throws IOException {
        while (!overlap.allows(flights.size() + 1, bytesInFlight + bytes)) {
            land();
        }
        flights.add(new Flight<>(threads.submit(run), bytes, use));
        bytesInFlight += bytes;
    }

    /** Waits until every result has been used. */
    void drain() throws IOException {
        while (!flights.isEmpty()) {
            land();
        }
        awaitUse();
    }

    private void land() throws IOException {
        Flight<T> flight = flights.remove();
        T result = Tasks.await(flight.result());
        bytesInFlight -= flight.bytes();
        awaitUse();
        using = threads.submit(() -> {
            try {
                flight.use().accept(result);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void awaitUse() throws IOException {
        try {
            Tasks.await(using);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Cancels whatever has not been drained, and waits for it to stop. */
    @Override
    public void close() {
        threads.shutdownNow();
        threads.close();
    }
}
