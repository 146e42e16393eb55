package dev.gyre.runtime;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A host device's fixed threads, started on first use. Loops from all its streams take turns on them. */
final class WorkerPool {
    @SuppressWarnings("UnnecessaryLambda") // It is recognised by its identity.
    private static final Runnable STOP = () -> {};

    private final int threads;
    private final Numa.Placement placement;
    private final BlockingQueue<Runnable> shares = new LinkedBlockingQueue<>();
    private int started;

    WorkerPool(int threads, Numa.Placement placement) {
        this.placement = placement;
        this.threads = threads;
    }

    /** Runs the items until they are done, one throws, or {@code stopped} says so. */
    void forEach(long items, Workers.Item item, BooleanSupplier stopped) {
        if (Thread.currentThread() instanceof DeviceThread thread && thread.worker >= 0) {
            // A nested loop stays on its thread: the others may all be waiting for this one.
            for (long index = 0; index < items && !stopped.getAsBoolean(); index++) {
                item.run(thread.worker, index);
            }
            return;
        }
        int count = (int) Math.clamp(items, 0L, threads);
        AtomicLong next = new AtomicLong();
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        Semaphore finished = new Semaphore(0);
        submit(count, () -> {
            try {
                int worker = ((DeviceThread) Thread.currentThread()).worker;
                for (long index;
                        failure.get() == null
                                && !stopped.getAsBoolean()
                                && (index = next.getAndIncrement()) < items; ) {
                    item.run(worker, index);
                }
            } catch (Throwable thrown) {
                failure.compareAndSet(null, thrown);
            } finally {
                finished.release();
            }
        });
        finished.acquireUninterruptibly(count);
        switch (failure.get()) {
            case null -> {}
            case RuntimeException e -> throw e;
            case Error e -> throw e;
            case Throwable e -> throw new IllegalStateException(e);
        }
    }

    private synchronized void submit(int count, Runnable share) {
        for (; started < count; started++) {
            new DeviceThread(this::work, "gyre-worker-" + started, started).start();
        }
        for (int i = 0; i < count; i++) {
            shares.add(share);
        }
    }

    private void work() {
        placement.enter(((DeviceThread) Thread.currentThread()).worker);
        while (true) {
            try {
                Runnable share = shares.take();
                if (share.equals(STOP)) {
                    return;
                }
                share.run();
            } catch (InterruptedException ignored) {
                // An item left its interrupt behind. Only close ends a worker.
            }
        }
    }

    synchronized void close() {
        submit(started, STOP);
    }
}
