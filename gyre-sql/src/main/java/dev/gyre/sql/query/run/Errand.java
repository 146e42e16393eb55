package dev.gyre.sql.query.run;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Input or output on another thread, one task at a time. It is never interrupted, which would close its file. */
final class Errand<T> implements AutoCloseable {
    interface Task<T> {
        T run() throws IOException;
    }

    private @Nullable CompletableFuture<T> pending;

    /** Waits for the task before, and throws what that threw. */
    void start(Task<T> task) throws IOException {
        finish();
        pending = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return task.run();
                    } catch (IOException e) {
                        throw new CompletionException(e);
                    }
                },
                work -> Thread.ofVirtual().name("gyre-query-io").start(work));
    }

    /** The result of the task that was started. */
    T await() throws IOException {
        CompletableFuture<T> task = Objects.requireNonNull(pending);
        pending = null;
        try {
            return task.join();
        } catch (CompletionException e) {
            switch (e.getCause()) {
                case IOException cause -> throw cause;
                case RuntimeException cause -> throw cause;
                case Error cause -> throw cause;
                case null, default -> throw e;
            }
        }
    }

    void finish() throws IOException {
        if (pending != null) {
            await();
        }
    }

    @Override
    public void close() throws IOException {
        finish();
    }
}
