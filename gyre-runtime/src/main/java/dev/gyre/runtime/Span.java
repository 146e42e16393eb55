package dev.gyre.runtime;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A run of elements in a device's memory or the host's. It knows its type and size, and is an immutable handle: its
 * slices and views share its memory, and live as long as it does.
 *
 * @param <T> the Java type of one element
 */
public final class Span<T> {
    private final ElementType<T> type;
    private final long count;
    final Slab slab;
    final long offset;

    /** Null where no pool owns the memory. */
    final @Nullable Allocation allocation;

    /** Whether this is the very span that a pool returned. */
    final boolean whole;

    Span(ElementType<T> type, Slab slab, long offset, long count, @Nullable Allocation allocation, boolean whole) {
        this.type = type;
        this.slab = slab;
        this.offset = offset;
        this.count = count;
        this.allocation = allocation;
        this.whole = whole;
    }

    /**
     * The caller's own host memory as a span, without a copy.
     *
     * @throws IllegalArgumentException unless the segment is a whole number of elements and, if native, aligned
     */
    public static <T> Span<T> of(ElementType<T> type, MemorySegment segment) {
        long address = segment.isNative() ? segment.address() : 0;
        Slab slab = new Slab(null, MemoryKind.HOST, address, segment.byteSize(), segment, () -> {});
        return new Span<>(ElementType.BYTE, slab, 0, segment.byteSize(), null, false).as(type);
    }

    /** The array as a span, without a copy. */
    public static Span<Byte> of(byte[] array) {
        return of(ElementType.BYTE, MemorySegment.ofArray(array));
    }

    /** The array as a span, without a copy. */
    public static Span<Integer> of(int[] array) {
        return of(ElementType.INT, MemorySegment.ofArray(array));
    }

    /** The array as a span, without a copy. */
    public static Span<Long> of(long[] array) {
        return of(ElementType.LONG, MemorySegment.ofArray(array));
    }

    /** The array as a span, without a copy. */
    public static Span<Float> of(float[] array) {
        return of(ElementType.FLOAT, MemorySegment.ofArray(array));
    }

    /** The array as a span, without a copy. */
    public static Span<Double> of(double[] array) {
        return of(ElementType.DOUBLE, MemorySegment.ofArray(array));
    }

    /** What the elements are. */
    public ElementType<T> type() {
        return type;
    }

    /** The number of elements. */
    public long count() {
        return count;
    }

    /** The size of all the elements. */
    public long bytes() {
        return count * type.bytes();
    }

    /** Where the memory lies. */
    public MemoryKind kind() {
        return slab.kind();
    }

    /** Whether {@link #segment()} works: always, except for a GPU's own memory. */
    public boolean isHostAccessible() {
        return slab.segment() != null;
    }

    /**
     * Elements {@code first} to {@code first + count}, exclusive.
     *
     * @throws IndexOutOfBoundsException unless they all lie in this span
     */
    public Span<T> slice(long first, long count) {
        if (first < 0 || count < 0 || count > this.count - first) {
            throw new IndexOutOfBoundsException(count + " elements from " + first + " do not lie in " + this);
        }
        return new Span<>(type, slab, offset + first * type.bytes(), count, allocation, false);
    }

    /**
     * The same bytes, as elements of another type.
     *
     * @throws IllegalArgumentException unless they are a whole number of such elements, and aligned for them
     */
    public <U> Span<U> as(ElementType<U> other) {
        if (bytes() % other.bytes() != 0) {
            throw new IllegalArgumentException(this + " is not a whole number of elements of type " + other);
        }
        // A GPU loads a complex number in one 16-byte access; the host needs only a double's alignment.
        int alignment = slab.device() == null ? Math.min(other.bytes(), Long.BYTES) : other.bytes();
        if ((slab.address() + offset) % alignment != 0) {
            throw new IllegalArgumentException(
                    this + " is not aligned to " + alignment + " bytes, as " + other + " needs");
        }
        return new Span<>(other, slab, offset, bytes() / other.bytes(), allocation, false);
    }

    /**
     * The memory itself, with no synchronisation: use it inside a host kernel, or when no queued work touches it.
     *
     * @throws IllegalStateException if the host cannot address it, or it was freed. A kernel that was queued before the
     *     free may still call this.
     */
    public MemorySegment segment() {
        if (!(Thread.currentThread() instanceof DeviceThread)) {
            requireLive();
        }
        return rawSegment();
    }

    /**
     * The address of the first element, to put in a kernel's structure. Tell the stream with {@link Stream#uses}.
     *
     * @throws IllegalStateException if the span was freed, or lies in the Java heap
     */
    public long address() {
        requireLive();
        MemorySegment segment = slab.segment();
        if (segment != null && !segment.isNative()) {
            throw new IllegalStateException(this + " lies in the Java heap and has no address");
        }
        return rawAddress();
    }

    /** Whether the two share any byte. Spans made by {@code of} are compared by the memory they wrap. */
    public boolean overlaps(Span<?> other) {
        if (count == 0 || other.count == 0) {
            return false;
        }
        if (isHostAccessible() && other.isHostAccessible()) {
            return rawSegment().asOverlappingSlice(other.rawSegment()).isPresent();
        }
        return slab.equals(other.slab) && offset < other.offset + other.bytes() && other.offset < offset + bytes();
    }

    MemorySegment rawSegment() {
        MemorySegment segment = slab.segment();
        if (segment == null) {
            throw new IllegalStateException(this + " is not host memory: download it");
        }
        return segment.asSlice(offset, bytes());
    }

    long rawAddress() {
        return slab.address() + offset;
    }

    void requireLive() {
        if (allocation != null && (allocation.freed || allocation.pool.isClosed())) {
            throw new IllegalStateException(this + (allocation.freed ? " was freed" : " belongs to a closed pool"));
        }
    }

    @Override
    public String toString() {
        Device device = slab.device();
        String place = kind() == MemoryKind.DEVICE && device != null
                ? "on " + device.name()
                : kind() == MemoryKind.PINNED ? "in pinned memory" : "in host memory";
        return type + "[" + count + "] " + place;
    }
}
