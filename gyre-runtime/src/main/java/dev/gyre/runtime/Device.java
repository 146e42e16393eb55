package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Something that runs kernels, with its memory, its streams and its cache. Any thread may use or close it. Opening the
 * same hardware twice gives two independent devices. See {@link Devices}.
 */
public abstract sealed class Device implements AutoCloseable permits HostDevice, CudaDevice {
    /** An action that {@link #onClose} holds; closing this withdraws it. */
    public interface Registration extends AutoCloseable {
        @Override
        void close();
    }

    private record Memory(Pool own, Pool pinned, Pool service) {}

    private final String name;
    private final DeviceCache cache = new DeviceCache(this);
    private final Set<Stream> streams = ConcurrentHashMap.newKeySet();
    private final List<Pool> pools = new CopyOnWriteArrayList<>();
    private final Set<Runnable> closeActions = ConcurrentHashMap.newKeySet();
    private final Object closing = new Object();
    private @Nullable Memory memory;
    private @Nullable Stream serviceStream;
    private volatile boolean closed;

    /** Where its host memory lies, and its workers if it has any. */
    final Numa.Placement placement;

    Device(String name, Numa.Placement placement) {
        this.placement = placement;
        this.name = name;
    }

    /** Makes the standard pools, once the subclass can give their upstreams. */
    final void start(DeviceOptions options, long defaultLimit) {
        long limit = options.memoryLimit() > 0 ? options.memoryLimit() : defaultLimit;
        long pinnedLimit = Upstream.Native.PHYSICAL / 4;
        Pool service = newPool(MemoryKind.PINNED, new PoolOptions(0, pinnedLimit, false));
        Pool pinned = newPool(MemoryKind.PINNED, new PoolOptions(0, pinnedLimit, options.tracking()));
        Pool own = newPool(MemoryKind.DEVICE, new PoolOptions(0, limit, options.tracking()), cache::evictForMemory);
        memory = new Memory(own, pinned, service);
    }

    /** {@code cpu} or {@code cuda:N}. */
    public final String name() {
        return name;
    }

    /** What the hardware is, for people to read. */
    public abstract String description();

    /** The device's own memory. When it runs short, it evicts from {@link #cache()}. */
    public final Pool memory() {
        return started().own();
    }

    /** Host memory that the device can copy while it computes: at most a quarter of the machine's. */
    public final Pool pinned() {
        return started().pinned();
    }

    /** Values kept on this device between runs. */
    public final DeviceCache cache() {
        return cache;
    }

    /** A new stream. Closing the device closes it. */
    public abstract Stream stream();

    /** A further pool, with a limit of its own. Closing the device closes it. */
    public final Pool newPool(MemoryKind kind, PoolOptions options) {
        return newPool(kind, options, () -> false);
    }

    private synchronized Pool newPool(MemoryKind kind, PoolOptions options, BooleanSupplier reclaimer) {
        requireOpen();
        Pool pool = new Pool(this, kind, upstream(kind), options, reclaimer);
        pools.add(pool);
        return pool;
    }

    /** Has {@link #close} run an action first, while the device's streams and memory still work. */
    public final synchronized Registration onClose(Runnable action) {
        requireOpen();
        Runnable distinct = () -> action.run();
        closeActions.add(distinct);
        return () -> closeActions.remove(distinct);
    }

    /** Whether it has been closed. */
    public final boolean isClosed() {
        return closed;
    }

    /**
     * Cancels running plans, waits for queued work, and gives everything back. A second call does nothing.
     *
     * @throws IllegalStateException when tracking, if there are leaks or overruns; everything is given back first
     */
    @Override
    public final void close() {
        synchronized (closing) {
            synchronized (this) {
                if (closed) {
                    return;
                }
                closed = true;
            }
            List<Runnable> steps = new ArrayList<>(closeActions);
            steps.add(cache::close);
            streams.forEach(stream -> steps.add(stream::close));
            pools.reversed().forEach(pool -> steps.add(pool::close));
            steps.add(this::destroy);
            runAll(steps);
        }
    }

    private static void runAll(List<Runnable> steps) {
        RuntimeException first = null;
        for (Runnable step : steps) {
            try {
                step.run();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }

    @Override
    public final String toString() {
        return name + " (" + description() + ")";
    }

    abstract Upstream upstream(MemoryKind kind);

    abstract void destroy();

    /** False after an error from which the device cannot recover. */
    boolean isHealthy() {
        return true;
    }

    void requireHealthy() {}

    final void requireOpen() {
        if (closed) {
            throw new IllegalStateException(name + " is closed");
        }
        requireHealthy();
    }

    final synchronized <S extends Stream> S register(Supplier<S> factory) {
        requireOpen();
        S stream = factory.get();
        streams.add(stream);
        return stream;
    }

    final Set<Stream> streams() {
        return streams;
    }

    final void forget(Stream stream) {
        pools.forEach(pool -> pool.retire(stream));
        streams.remove(stream);
    }

    final void forget(Pool pool) {
        pools.remove(pool);
    }

    /** Waits for the work now queued on every stream. */
    final void quiesce() {
        streams.stream().map(Stream::mark).toList().forEach(Event::awaitPassing);
    }

    final void excuseLiveSpans() {
        pools.forEach(Pool::excuseLiveSpans);
    }

    /** For the runtime's own work in tracking mode. */
    final synchronized Stream serviceStream() {
        if (serviceStream == null) {
            serviceStream = stream();
        }
        return serviceStream;
    }

    final Pool serviceMemory() {
        return started().service();
    }

    private Memory started() {
        if (memory == null) {
            throw new IllegalStateException(name + " is not open yet");
        }
        return memory;
    }
}
