package dev.gyre.runtime;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The use of a cached value by one stream. Close it as soon as the work is queued: the value stays until that is done.
 *
 * @param <V> the value's type
 */
public final class Lease<V> implements AutoCloseable {
    private final V value;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    Lease(V value, Runnable release) {
        this.value = value;
        this.release = release;
    }

    /** The value. Kernels may keep it, and must not call this themselves: the lease may be closed when they run. */
    public V value() {
        if (closed.get()) {
            throw new IllegalStateException("the lease is closed");
        }
        return value;
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            release.run();
        }
    }
}
