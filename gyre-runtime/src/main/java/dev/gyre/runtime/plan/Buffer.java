package dev.gyre.runtime.plan;

import dev.gyre.runtime.ElementType;

/**
 * Stands for a span in a plan. It holds no memory, and is compared by identity: each execution resolves it for itself.
 *
 * @param <T> the Java type of one element
 */
public final class Buffer<T> {
    /** Where a buffer's memory comes from. */
    sealed interface Origin {
        record Argument() implements Origin {}

        record Temporary(long count, boolean staged) implements Origin {}

        record Slice(Buffer<?> parent, Scalar first, Scalar count, boolean clamped) implements Origin {}
    }

    private final String name;
    private final ElementType<T> type;
    final Origin origin;

    private Buffer(String name, ElementType<T> type, Origin origin) {
        this.name = name;
        this.type = type;
        this.origin = origin;
    }

    /** A span of any size, on the device or the host, that each run is given. */
    public static <T> Buffer<T> argument(String name, ElementType<T> type) {
        return new Buffer<>(name, type, new Origin.Argument());
    }

    /** Device memory that starts undefined, and is shared with temporaries that are not live at the same time. */
    public static <T> Buffer<T> temporary(String name, ElementType<T> type, long count) {
        type.bytes(count);
        return new Buffer<>(name, type, new Origin.Temporary(count, false));
    }

    /**
     * A temporary that exists twice, so that one copy can be uploaded while the device works on the other. Each upload,
     * or copy from host memory, into it or a slice of it turns to the other copy: the rest of it becomes undefined.
     */
    public static <T> Buffer<T> staged(String name, ElementType<T> type, long count) {
        type.bytes(count);
        return new Buffer<>(name, type, new Origin.Temporary(count, true));
    }

    /** What the elements are. */
    public ElementType<T> type() {
        return type;
    }

    /** The number of elements, in the run at hand. */
    public Scalar count() {
        return switch (origin) {
            case Origin.Argument _ ->
                Scalar.computed(frame -> frame.run.base(this).count());
            case Origin.Temporary temporary -> Scalar.of(temporary.count());
            case Origin.Slice slice -> slice.count();
        };
    }

    /** As {@link #slice(Scalar, Scalar)}, with constant bounds. */
    public Buffer<T> slice(long first, long count) {
        return slice(Scalar.of(first), Scalar.of(count));
    }

    /** A view, with no copy, whose bounds are worked out at each use. Bounds outside this buffer fail the run. */
    public Buffer<T> slice(Scalar first, Scalar count) {
        return new Buffer<>(name, type, new Origin.Slice(this, first, count, false));
    }

    /** As {@link #slice}, but {@code first} is moved to the nearest place where the slice fits. */
    public Buffer<T> clampedSlice(Scalar first, Scalar count) {
        return new Buffer<>(name, type, new Origin.Slice(this, first, count, true));
    }

    /** The argument or temporary that this is a part of. */
    Buffer<?> root() {
        return origin instanceof Origin.Slice slice ? slice.parent().root() : this;
    }

    boolean isStaged() {
        return root().origin instanceof Origin.Temporary temporary && temporary.staged();
    }

    @Override
    public String toString() {
        return "buffer '" + name + "'";
    }
}
