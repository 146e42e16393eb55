package dev.gyre.runtime.plan;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** A run of a plan. However it ends, all its memory has been given back and its work is over by the time it is done. */
public final class Execution {
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(Thread.ofPlatform()
            .name("gyre-plan-", 0)
            .daemon()
            .inheritInheritableThreadLocals(false)
            .factory());

    private final Device device;
    private final Run run;
    private final CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();
    private volatile @Nullable Thread thread;

    Execution(Device device, Run run) {
        this.device = device;
        this.run = run;
    }

    Execution start() {
        Device.Registration closing = cancelOnClose();
        try {
            THREADS.execute(() -> execute(closing));
        } catch (OutOfMemoryError noThread) {
            closing.close();
            run.stream.close();
            outcome.complete(Optional.of(noThread));
        }
        return this;
    }

    /** Does the whole run on the caller's thread, and throws as {@link #await} does. */
    void runHere() {
        execute(cancelOnClose());
        await();
    }

    private Device.Registration cancelOnClose() {
        return device.onClose(() -> {
            cancel();
            if (!Thread.currentThread().equals(thread)) {
                outcome.join();
            }
        });
    }

    private void execute(Device.Registration closing) {
        thread = Thread.currentThread();
        Optional<Throwable> failure = Optional.empty();
        try {
            run.execute();
        } catch (Throwable thrown) {
            failure = Optional.of(thrown);
        }
        closing.close();
        outcome.complete(failure);
    }

    /** The total of the {@link Thunk#progress} units that the device is known to have done. */
    public long progress() {
        return run.timeline.done();
    }

    /** Asks the run to stop, and returns at once. A GPU first finishes the work that it was already given. */
    public void cancel() {
        if (!isDone()) {
            run.cancel();
        }
    }

    /** Whether the run has ended, in any way. */
    public boolean isDone() {
        return outcome.isDone();
    }

    /** A future that completes when the run is done, as {@link #await} would. Cancelling it does not stop the run. */
    public CompletableFuture<Execution> whenDone() {
        return outcome.thenCompose(failure -> failure.isPresent()
                ? CompletableFuture.failedFuture(failure.get())
                : CompletableFuture.completedFuture(this));
    }

    /**
     * Blocks until the run is done, and throws whatever ended it. An interrupt cancels the run, and stays set.
     *
     * @throws CancellationException if it was cancelled
     * @throws DeviceException if a kernel or the device failed, or memory ran out
     * @throws IndexOutOfBoundsException if a slice or a branch was out of range
     */
    public void await() {
        try {
            outcome.get();
        } catch (InterruptedException e) {
            cancel();
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new IllegalStateException("an outcome is never exceptional", e);
        }
        switch (outcome.join().orElse(null)) {
            case null -> {}
            case RuntimeException e -> throw e;
            case Error e -> throw e;
            case Throwable e -> throw new DeviceException("the run failed: " + e, e);
        }
    }
}
