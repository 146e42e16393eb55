package dev.gyre.runtime;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A stream of the host device. Its work runs on a thread of its own, as asynchronously as a GPU's. When a kernel throws,
 * later kernels are skipped and later events fail, until {@link #synchronize} has reported it.
 */
public final class HostStream extends Stream {
    private record Task(String name, Runnable body) {}

    private static final Thread OTHER_THREAD = new Thread(() -> {});

    private final HostDevice device;
    private final AtomicReference<@Nullable DeviceException> failure = new AtomicReference<>();
    private final Queue<Task> tasks = new ArrayDeque<>();
    private boolean draining;

    private final Workers workers = new Workers() {
        @Override
        public int count() {
            return device().threads();
        }

        @Override
        public void forEach(long items, Item item) {
            device().workers.forEach(items, item, () -> failure.get() != null);
            DeviceException aborted = failure.get();
            if (aborted != null) {
                throw aborted;
            }
        }
    };

    HostStream(HostDevice device) {
        super(device);
        this.device = device;
    }

    @Override
    public HostDevice device() {
        return device;
    }

    /**
     * Queues a kernel.
     *
     * @param name what an error calls it
     * @param spans those that it touches, which may then be freed while it is still queued
     */
    public void launch(String name, List<? extends Span<?>> spans, HostKernel kernel) {
        spans.forEach(this::uses);
        enqueue("kernel '" + name + "'", () -> {
            if (failure.get() == null) {
                kernel.run(workers);
            }
        });
    }

    @Override
    public void await(Event event) {
        enqueue("an awaited event", () -> {
            try {
                event.synchronize();
            } catch (DeviceException e) {
                failure.compareAndSet(null, e);
            }
        });
    }

    @Override
    public void synchronize() {
        HostEvent event = new HostEvent(device);
        Runnable report = () -> event.complete(failure.getAndSet(null));
        synchronized (this) {
            requireOpen();
            afterQueued(report);
        }
        event.synchronize();
    }

    @Override
    public void abort(Throwable cause) {
        failure.compareAndSet(null, new DeviceException("work on " + device.name() + " was given up: " + cause, cause));
        super.abort(cause);
    }

    @Override
    boolean copiesDirectly(Span<?> source, Span<?> target) {
        return source.rawSegment().isAccessibleBy(OTHER_THREAD)
                && target.rawSegment().isAccessibleBy(OTHER_THREAD);
    }

    @Override
    void enqueueCopy(Span<Byte> source, Span<Byte> target) {
        enqueue("a copy", () -> target.rawSegment().copyFrom(source.rawSegment()));
    }

    @Override
    void enqueueFill(Span<Byte> target, MemorySegment pattern) {
        if (copiesDirectly(target, target)) {
            enqueue("a fill", () -> repeat(pattern, target.rawSegment()));
        } else {
            mark().awaitPassing();
            repeat(pattern, target.rawSegment());
        }
    }

    @Override
    Event enqueueEvent() {
        HostEvent event = new HostEvent(device);
        afterQueued(() -> event.complete(failure.get()));
        return event;
    }

    @Override
    void follow(Event event) {
        if (!event.hasPassed()) {
            enqueue("an awaited event", event::awaitPassing);
        }
    }

    @Override
    void destroy() {}

    /** Runs a brief action behind the queued work: at once, if there is none. */
    private synchronized void afterQueued(Runnable action) {
        if (draining) {
            tasks.add(new Task("an event", action));
        } else {
            action.run();
        }
    }

    private synchronized void enqueue(String name, Runnable body) {
        requireOpen();
        if (!draining) {
            device.streamThreads.execute(this::drain);
            draining = true;
        }
        tasks.add(new Task(name, body));
    }

    private synchronized @Nullable Task next() {
        Task task = tasks.poll();
        draining = task != null;
        return task;
    }

    private void drain() {
        for (Task task; (task = next()) != null; ) {
            try {
                task.body().run();
            } catch (Throwable thrown) {
                String message = task.name() + " failed on " + device.name() + ": " + thrown;
                failure.compareAndSet(null, new DeviceException(message, thrown));
                device.excuseLiveSpans();
            }
        }
    }
}
