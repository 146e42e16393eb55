package dev.gyre.internal.schedule;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/** An engine's runs in flight. Each is work that an interrupt stops, and closing stops them all and waits for them. */
final class ActiveRuns implements AutoCloseable {
    private final Set<FutureTask<?>> inFlight = new HashSet<>();

    /** The threads that are in a listener. A run waits for each of them, so they cannot wait for the runs. */
    private final Set<Thread> callingBack = ConcurrentHashMap.newKeySet();

    private final Runnable release;
    private boolean closed;

    /** {@code release} is run once this is closed and its last run has ended. It must bear being run twice. */
    ActiveRuns(Runnable release) {
        this.release = release;
    }

    /** Calls a run's listener, which may close this. */
    void callBack(Runnable listener) {
        boolean outermost = callingBack.add(Thread.currentThread());
        try {
            listener.run();
        } finally {
            if (outermost) {
                callingBack.remove(Thread.currentThread());
            }
        }
    }

    /** Runs work on the caller's thread: waking another, and then the caller, would be much of a short run. */
    <T> T call(Callable<T> work) {
        return finish(enter(work));
    }

    /** Runs work on another thread. Cancelling the future stops it. */
    <T> CompletableFuture<T> submit(Callable<T> work) {
        FutureTask<T> task = enter(work);
        CompletableFuture<T> result = new CompletableFuture<>();
        Runnable complete = () -> {
            try {
                result.complete(finish(task));
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        };
        try {
            Tasks.THREADS.newThread(complete).start();
        } catch (OutOfMemoryError noThread) {
            leave(task);
            throw noThread;
        }
        var _ = result.whenComplete((_, _) -> {
            if (result.isCancelled()) {
                task.cancel(true);
            }
        });
        return result;
    }

    private synchronized <T> FutureTask<T> enter(Callable<T> work) {
        if (closed) {
            throw new IllegalStateException("the engine is closed");
        }
        FutureTask<T> task = new FutureTask<>(() -> {
            try {
                return work.call();
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw new CancellationException("the run was interrupted");
            }
        });
        inFlight.add(task);
        return task;
    }

    private <T> T finish(FutureTask<T> task) {
        task.run();
        if (task.isCancelled()) {
            // The interrupt was the cancellation's own, and has arrived by the time that a task's run returns.
            Thread.interrupted();
        }
        leave(task);
        if (task.isCancelled()) {
            throw new CancellationException("the engine was closed");
        }
        return Tasks.await(task);
    }

    private synchronized void leave(FutureTask<?> task) {
        inFlight.remove(task);
        notifyAll();
        if (closed && inFlight.isEmpty()) {
            release.run();
        }
    }

    /** From inside a listener it does not wait, and the last run to end releases the devices. */
    @Override
    public synchronized void close() {
        closed = true;
        if (inFlight.isEmpty()) {
            release.run();
        }
        inFlight.forEach(task -> task.cancel(true));
        if (callingBack.contains(Thread.currentThread())) {
            return;
        }
        boolean interrupted = false;
        while (!inFlight.isEmpty()) {
            try {
                wait();
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
