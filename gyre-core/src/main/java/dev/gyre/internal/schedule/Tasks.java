package dev.gyre.internal.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;

/** Work on other threads that fails as if it had run on the caller's. */
public final class Tasks {
    static final ThreadFactory THREADS =
            Thread.ofPlatform().name("gyre-engine-", 0).daemon().factory();

    private Tasks() {}

    /** Runs tasks side by side. The first failure interrupts the others; all have ended by the time it is thrown. */
    public static <T> List<T> all(List<Callable<T>> tasks) throws InterruptedException {
        try (ExecutorService executor = Executors.newThreadPerTaskExecutor(THREADS)) {
            CompletionService<T> finished = new ExecutorCompletionService<>(executor);
            List<Future<T>> futures = tasks.stream().map(finished::submit).toList();
            try {
                for (int i = 0; i < futures.size(); i++) {
                    finished.take().get();
                }
            } catch (ExecutionException e) {
                throw unwrap(e);
            } finally {
                executor.shutdownNow();
            }
            List<T> results = new ArrayList<>();
            futures.forEach(future -> results.add(future.resultNow()));
            return results;
        }
    }

    /** Waits for a result. An interrupt cancels the work, and stays set. */
    public static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            future.cancel(true);
            Thread.currentThread().interrupt();
            throw new CancellationException("the run was interrupted");
        } catch (ExecutionException e) {
            throw unwrap(e);
        }
    }

    private static RuntimeException unwrap(ExecutionException failure) {
        return switch (failure.getCause()) {
            case RuntimeException e -> e;
            case Error e -> throw e;
            case InterruptedException _ -> new CancellationException("the run was cancelled");
            case null, default -> new IllegalStateException(failure);
        };
    }
}
