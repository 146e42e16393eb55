package dev.gyre.runtime;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Memory of one kind, handed out as spans aligned to 256 bytes, with undefined contents. Any thread may use a pool.
 *
 * <p>A span remembers the streams that it was given to. It may be freed while their work is still queued: the same
 * stream can have the memory again at once, and anyone else only behind that work.
 */
public final class Pool implements AutoCloseable {
    private final Device device;
    private final MemoryKind kind;
    private final long limit;
    private final SubAllocator allocator;
    private final @Nullable Tracker tracker;
    private final Slab nothing;
    private volatile boolean closed;

    Pool(Device device, MemoryKind kind, Upstream upstream, PoolOptions options, BooleanSupplier reclaimer) {
        this.device = device;
        this.kind = kind;
        limit = Sizes.roundDown(Math.min(options.limit(), upstream.capacity()));
        boolean onHost = kind != MemoryKind.DEVICE || device instanceof HostDevice;
        nothing = new Slab(device, kind, 0, 0, onHost ? MemorySegment.NULL : null, () -> {});
        tracker = options.tracking() ? new Tracker(device) : null;
        allocator = new SubAllocator(this, upstream, limit, reclaimer);
        if (options.initial() > limit) {
            throw OutOfDeviceMemoryException.of(toString(), options.initial(), statistics(), 0, upstream.capacity());
        }
        if (options.initial() > 0) {
            allocator.reserve(options.initial());
        }
    }

    /**
     * A span that no queued work touches: the host and every stream may use it at once. At the pool's limit this waits
     * for work whose spans were freed.
     *
     * @throws OutOfDeviceMemoryException if waiting cannot make room
     */
    public <T> Span<T> allocate(ElementType<T> type, long count) {
        return carve(type, count, null);
    }

    /**
     * A span for work queued on {@code stream} from now on. Earlier work may still be using the memory, so the host
     * must not touch it until the stream has come this far.
     *
     * @throws OutOfDeviceMemoryException if there is no room
     */
    public <T> Span<T> allocate(ElementType<T> type, long count, Stream stream) {
        if (!device.equals(stream.device())) {
            throw new IllegalArgumentException(this + " cannot allocate for a stream of another device");
        }
        stream.requireOpen();
        return carve(type, count, stream);
    }

    private <T> Span<T> carve(ElementType<T> type, long count, @Nullable Stream stream) {
        long bytes = type.bytes(count);
        requireOpen();
        if (count == 0) {
            return new Span<>(type, nothing, 0, 0, null, true);
        }
        if (tracker != null) {
            return carveTracked(tracker, type, count, stream);
        }
        Allocation allocation = allocator.allocate(Sizes.roundUp(bytes), stream);
        return new Span<>(type, allocation.block.slab, allocation.block.offset, count, allocation, true);
    }

    private <T> Span<T> carveTracked(Tracker tracker, ElementType<T> type, long count, @Nullable Stream stream) {
        // The host writes the guards of host memory itself, so that memory must be free of queued work.
        Stream ordered = kind == MemoryKind.DEVICE ? stream : null;
        Allocation allocation = allocator.allocate(footprint(type, count), ordered);
        MemoryBlock block = allocation.block;
        Span<T> span = new Span<>(type, block.slab, block.offset + Tracker.GUARD, count, allocation, true);
        try {
            if (stream != null) {
                allocation.usedOn(stream);
            }
            tracker.allocated(span, allocation, ordered);
        } catch (RuntimeException e) {
            allocator.release(allocation);
            throw e;
        }
        return span;
    }

    /**
     * Gives a span back, without waiting for anything. After the pool is closed this does nothing.
     *
     * @throws IllegalArgumentException if the span is a slice or a view, or is another pool's
     * @throws IllegalStateException if it was already freed
     */
    public void free(Span<?> span) {
        Allocation allocation = span.allocation;
        if (allocation == null ? !nothing.equals(span.slab) : !equals(allocation.pool)) {
            throw new IllegalArgumentException(span + " was not allocated by this pool, " + this);
        }
        if (!span.whole) {
            throw new IllegalArgumentException(span + " is a slice or a view: free the span that was allocated");
        }
        if (allocation == null || closed) {
            return;
        }
        if (tracker == null) {
            allocator.free(allocation, span);
            return;
        }
        allocator.claim(allocation, span);
        try {
            tracker.freed(allocation);
        } finally {
            allocator.release(allocation);
        }
    }

    /** The bytes that a span of this size counts for against the limit. */
    private long footprint(ElementType<?> type, long count) {
        return count == 0 ? 0 : Sizes.roundUp(type.bytes(count)) + (tracker == null ? 0 : 2 * Tracker.GUARD);
    }

    /** The most bytes that the pool will reserve. */
    public long limit() {
        return limit;
    }

    /** Waits for the work behind freed spans, gives unused slabs back to the system, and returns their size. */
    public long trim() {
        requireOpen();
        return allocator.trim();
    }

    /** The pool as it is now. */
    public PoolStatistics statistics() {
        return allocator.statistics();
    }

    /**
     * The live spans, each with where it was allocated, apart from those that were live when work on the device failed.
     * Empty unless the pool is tracking.
     */
    public List<String> leaks() {
        return tracker == null ? List.of() : tracker.leaks();
    }

    /**
     * Waits for the work behind freed spans, and names each whose guard bytes were overwritten, once. Empty unless the
     * pool is tracking.
     */
    public List<String> overruns() {
        return tracker == null ? List.of() : tracker.overruns();
    }

    /**
     * Waits for the device's queued work and gives all memory back. A second call does nothing.
     *
     * @throws IllegalStateException when tracking, if there are leaks or overruns; the memory is given back first
     */
    @Override
    public void close() {
        synchronized (allocator) {
            if (closed) {
                return;
            }
            closed = true;
        }
        device.quiesce();
        String faults = tracker == null ? "" : tracker.report();
        device.forget(this);
        allocator.close();
        if (!faults.isEmpty()) {
            throw new IllegalStateException(this + " was misused:\n" + faults);
        }
    }

    boolean isClosed() {
        return closed;
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException(this + " is closed");
        }
        device.requireHealthy();
    }

    void retire(Stream stream) {
        allocator.retire(stream);
    }

    void excuseLiveSpans() {
        if (tracker != null) {
            tracker.excuseLiveSpans();
        }
    }

    @Override
    public String toString() {
        return switch (kind) {
            case DEVICE -> "the memory of " + device.name();
            case PINNED -> "the pinned memory of " + device.name();
            case HOST -> "the host memory of " + device.name();
        };
    }
}
