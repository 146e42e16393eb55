package dev.gyre.sql.query.run;

import dev.gyre.Engine;
import dev.gyre.runtime.HostDevice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Three stages at once: the caller reads splits, some tasks compute side by side, and their results are merged or
 * written in order, one at a time. Each stage waits when it is ahead of the next, so memory is bounded.
 *
 * <p>One task alone leaves a GPU idle while it uploads, downloads, and works through the narrow last layers of a sum;
 * and a small task, as of one clear group, never fills any device. The engine decides when each gets its memory.
 */
final class Pipeline implements AutoCloseable {
    private static final int ON_A_GPU = 3;
    private static final int MOST_TASKS = 16;

    /** More tasks than {@link #width} go side by side while they take no more than this together. */
    private static final long SMALL_BYTES = 1L << 30;

    /** The last stage. */
    interface Use<T> {
        void accept(T result) throws IOException;
    }

    private record Flight<T>(Future<T> result, long split, long bytes, Use<T> use) {}

    private final int width;
    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("gyre-query-", 0).daemon().factory());
    private final Deque<Flight<?>> flights = new ArrayDeque<>();
    private Future<?> using = CompletableFuture.completedFuture(null);
    private long split;
    private long bytesInFlight;

    Pipeline(Engine engine) {
        this(width(engine));
    }

    /** @param width so many tasks go side by side whatever their size, and so many splits are held while one is read */
    Pipeline(int width) {
        this.width = width;
    }

    private static int width(Engine engine) {
        return engine.devices().stream().allMatch(HostDevice.class::isInstance) ? 1 : ON_A_GPU;
    }

    /** The most device memory that so many tasks take at once, if none takes more than {@code each}. */
    static long peakBytes(long tasks, long each, Engine engine) {
        long limit = engine.devices().stream()
                .mapToLong(device -> device.memory().limit())
                .min()
                .orElseThrow();
        long allowed = Math.max(width(engine) * each, Math.min(MOST_TASKS * each, SMALL_BYTES));
        return Math.min(Math.min(tasks, MOST_TASKS) * each, Math.min(allowed, limit));
    }

    /** Waits until the next split may be read. */
    void awaitRoomToRead() throws IOException {
        split++;
        while (!flights.isEmpty() && flights.element().split() < split - width) {
            land(flights.remove());
        }
    }

    /** Starts a task that takes so much of a device's memory, once there is room. Throws what an earlier stage threw. */
    <T> void submit(long bytes, Callable<T> task, Use<T> use) throws IOException {
        while (flights.size() >= width && (flights.size() >= MOST_TASKS || bytesInFlight + bytes > SMALL_BYTES)) {
            land(flights.remove());
        }
        flights.add(new Flight<>(threads.submit(task), split, bytes, use));
        bytesInFlight += bytes;
    }

    /** Waits until every result has been used. */
    void drain() throws IOException {
        while (!flights.isEmpty()) {
            land(flights.remove());
        }
        await(using);
    }

    private <T> void land(Flight<T> flight) throws IOException {
        T result = await(flight.result());
        bytesInFlight -= flight.bytes();
        await(using);
        using = threads.submit(() -> {
            flight.use().accept(result);
            return result;
        });
    }

    /** Fails as if the work had run on this thread. */
    private static <T> T await(Future<T> work) throws IOException {
        try {
            return work.get();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the query was interrupted");
        } catch (ExecutionException failure) {
            switch (failure.getCause()) {
                case IOException e -> throw e;
                case UncheckedIOException e -> throw e.getCause();
                case RuntimeException e -> throw e;
                case Error e -> throw e;
                case null, default -> throw new IllegalStateException(failure);
            }
        }
    }

    /** Cancels whatever has not been drained, and waits for it to stop. */
    @Override
    public void close() {
        threads.shutdownNow();
        threads.close();
    }
}
