package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A queue of work on one device. Its operations run in order, and asynchronously unless they say otherwise; different
 * streams run side by side. Any thread may use a stream, with no set-up. Kernels are launched through the subclasses.
 */
public abstract sealed class Stream implements AutoCloseable permits HostStream, CudaStream {
    /** Transfers pass through pinned memory in pieces of this size, a few at a time. */
    static final long STAGE_BYTES = 8L << 20;

    private static final int STAGES = 4;

    private final Device device;

    /** The end of the stream's work, once it is closed. */
    private volatile @Nullable Event last;

    private volatile boolean retired;

    Stream(Device device) {
        this.device = device;
    }

    /** The device that does the work. */
    public Device device() {
        return device;
    }

    /** A scope for memory that this stream's work needs for a while. */
    public final Scratch scratch() {
        requireOpen();
        return new Scratch(this);
    }

    /**
     * Declares that work about to be queued here touches {@code span}, so that a free waits for it. Copies, fills and
     * launches do this for the spans that they are given; call it for a span that a kernel reaches in another way.
     *
     * @throws IllegalStateException if the span was freed
     * @throws IllegalArgumentException if it is another device's own memory
     */
    public final void uses(Span<?> span) {
        requireOpen();
        span.requireLive();
        if (!span.isHostAccessible() && !device.equals(span.slab.device())) {
            throw new IllegalArgumentException(span + " belongs to another device than this stream's " + device.name());
        }
        if (span.allocation != null) {
            span.allocation.usedOn(this);
        }
    }

    /**
     * Queues a copy between spans of equal size that do not overlap. The host must leave both alone until it is done.
     * On a GPU, a copy that involves ordinary host memory behaves as {@link #upload} or {@link #download}.
     */
    public final <T> void copy(Span<T> source, Span<T> target) {
        if (!prepareCopy(source, target)) {
            return;
        }
        if (copiesDirectly(source, target)) {
            enqueueCopy(source.as(BYTE), target.as(BYTE));
        } else if (target.isHostAccessible()) {
            download(source, target);
        } else {
            upload(source, target);
        }
    }

    /** Queues a copy of what {@code source}, in host memory, holds now. The caller may change it on return. */
    public final <T> void upload(Span<T> source, Span<T> target) {
        MemorySegment from = source.segment();
        if (!prepareCopy(source, target)) {
            return;
        }
        if (target.isHostAccessible() && (mark().hasPassed() || !copiesDirectly(target, target))) {
            mark().awaitPassing();
            target.rawSegment().copyFrom(from);
            return;
        }
        Queue<Event> inFlight = new ArrayDeque<>();
        for (long at = 0; at < from.byteSize(); at += STAGE_BYTES) {
            if (inFlight.size() == STAGES) {
                inFlight.remove().awaitPassing();
            }
            try (Scratch scratch = scratch()) {
                Span<Byte> stage = scratch.pinned(BYTE, Math.min(STAGE_BYTES, from.byteSize() - at));
                stage.rawSegment().copyFrom(from.asSlice(at, stage.count()));
                uses(stage);
                enqueueCopy(stage, target.as(BYTE).slice(at, stage.count()));
            }
            if (from.byteSize() > STAGES * STAGE_BYTES) {
                inFlight.add(mark());
            }
        }
    }

    /**
     * Copies into host memory after the work queued so far, and blocks until that is done.
     *
     * @throws DeviceException if that work failed
     */
    public final <T> void download(Span<T> source, Span<T> target) {
        MemorySegment to = target.segment();
        if (!prepareCopy(source, target) || source.isHostAccessible()) {
            record().synchronize();
            if (to.byteSize() > 0) {
                to.copyFrom(source.rawSegment());
            }
            return;
        }
        try (Scratch scratch = scratch()) {
            // While the host empties one half of the stage, the device fills the other.
            Span<Byte> stage = scratch.pinned(BYTE, Math.min(2 * STAGE_BYTES, to.byteSize()));
            uses(stage);
            Event arrived = fetch(source.as(BYTE), 0, stage);
            for (long at = 0; at < to.byteSize(); at += STAGE_BYTES) {
                Event current = arrived;
                long bytes = Math.min(STAGE_BYTES, to.byteSize() - at);
                if (at + bytes < to.byteSize()) {
                    arrived = fetch(source.as(BYTE), at + bytes, stage);
                }
                current.synchronize();
                MemorySegment.copy(stage.rawSegment(), at % (2 * STAGE_BYTES), to, at, bytes);
            }
        }
    }

    private Event fetch(Span<Byte> source, long at, Span<Byte> stage) {
        long bytes = Math.min(STAGE_BYTES, source.count() - at);
        enqueueCopy(source.slice(at, bytes), stage.slice(at % (2 * STAGE_BYTES), bytes));
        return record();
    }

    /** Downloads into a new array. */
    public final long[] readLongs(Span<Long> source) {
        long[] values = new long[Math.toIntExact(source.count())];
        download(source, Span.of(values));
        return values;
    }

    /** Downloads into a new array. */
    public final int[] readInts(Span<Integer> source) {
        int[] values = new int[Math.toIntExact(source.count())];
        download(source, Span.of(values));
        return values;
    }

    /** Downloads into a new array. */
    public final double[] readDoubles(Span<Double> source) {
        double[] values = new double[Math.toIntExact(source.count())];
        download(source, Span.of(values));
        return values;
    }

    /** Checks a copy, and says whether there is anything to copy. */
    private boolean prepareCopy(Span<?> source, Span<?> target) {
        if (!source.type().equals(target.type()) || source.count() != target.count()) {
            throw new IllegalArgumentException("cannot copy " + source + " to " + target + ": their sizes differ");
        }
        uses(source);
        uses(target);
        requireWritable(target);
        if (source.overlaps(target)) {
            throw new IllegalArgumentException("cannot copy " + source + " to " + target + ": they overlap");
        }
        return source.count() > 0;
    }

    private static void requireWritable(Span<?> target) {
        if (target.isHostAccessible() && target.rawSegment().isReadOnly()) {
            throw new IllegalArgumentException(target + " is read-only");
        }
    }

    /** Queues setting every element to {@code value}. */
    public final <T> void fill(Span<T> target, T value) {
        fillBytes(target, target.type().encode(value));
    }

    /** Queues setting every byte to zero. */
    public final void zero(Span<?> target) {
        fillBytes(target, BYTE.encode((byte) 0));
    }

    private void fillBytes(Span<?> target, MemorySegment pattern) {
        uses(target);
        requireWritable(target);
        if (target.count() > 0) {
            boolean uniform = pattern.asSlice(1).mismatch(pattern.asSlice(0, pattern.byteSize() - 1)) < 0;
            enqueueFill(target.as(BYTE), uniform ? pattern.asSlice(0, 1) : pattern);
        }
    }

    /** Fills host memory with copies of a pattern, doubling the part that is done. */
    static void repeat(MemorySegment pattern, MemorySegment target) {
        if (pattern.byteSize() == 1) {
            target.fill(pattern.get(JAVA_BYTE, 0));
            return;
        }
        target.copyFrom(pattern);
        for (long done = pattern.byteSize(); done < target.byteSize(); done *= 2) {
            MemorySegment.copy(target, 0, target, done, Math.min(done, target.byteSize() - done));
        }
    }

    /** An event behind the work queued so far. */
    public final Event record() {
        requireOpen();
        return mark();
    }

    /**
     * Makes later work wait for {@code event}, and fail if the work before that failed. A GPU's stream cannot wait for
     * another device's event by itself, so then this call blocks.
     */
    public abstract void await(Event event);

    /**
     * Blocks until the work queued so far is done.
     *
     * @throws DeviceException if it failed. A host stream then works again; a GPU does not.
     */
    public abstract void synchronize();

    /**
     * Gives up the work queued so far. A host stream skips its kernels and fails with {@code cause} until it is
     * synchronised; a GPU finishes what it was given. Spans that are live now will not be reported as leaks.
     */
    public void abort(Throwable cause) {
        device.excuseLiveSpans();
    }

    /** Waits for the queued work, whether or not it fails. A second call does nothing. */
    @Override
    public final void close() {
        Event end;
        synchronized (this) {
            end = mark();
            last = end;
        }
        end.awaitPassing();
        synchronized (this) {
            if (retired) {
                return;
            }
            retired = true;
            destroy();
        }
        device.forget(this);
    }

    /** As {@link #record}, but never throws, and works after closing. */
    final synchronized Event mark() {
        Event end = last;
        return end != null ? end : enqueueEvent();
    }

    /** Whether the stream is closed and its work is done. */
    final boolean isRetired() {
        return retired;
    }

    final void requireOpen() {
        if (last != null) {
            throw new IllegalStateException(
                    device.isClosed() ? device.name() + " is closed" : "the stream on " + device.name() + " is closed");
        }
        device.requireHealthy();
    }

    // The device's part. Spans are checked and not empty; each method holds the stream's monitor while it queues.

    abstract boolean copiesDirectly(Span<?> source, Span<?> target);

    abstract void enqueueCopy(Span<Byte> source, Span<Byte> target);

    abstract void enqueueFill(Span<Byte> target, MemorySegment pattern);

    abstract Event enqueueEvent();

    /** As {@link #await}, but only for the order of memory accesses: a failure is not passed on. */
    abstract void follow(Event event);

    abstract void destroy();
}
