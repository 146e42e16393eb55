package dev.gyre.runtime;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * How a tensor lies in a span: element {@code (i, j, ...)} is at {@code offset + i * stride(0) + j * stride(1) + ...}.
 * Strides count elements, and may be zero or negative. All the arithmetic is 64-bit, and is checked when a shape is made.
 */
public final class Shape {
    private final long offset;
    private final long[] extents;
    private final long[] strides;
    private final long count;
    private final long lowest;
    private final long end;

    private Shape(long offset, long[] extents, long[] strides) {
        this.offset = offset;
        this.extents = extents;
        this.strides = strides;
        if (extents.length != strides.length || LongStream.of(extents).anyMatch(extent -> extent < 0)) {
            throw new IllegalArgumentException(
                    "a shape needs a stride for each extent, and no negative extent: " + this);
        }
        boolean empty = LongStream.of(extents).anyMatch(extent -> extent == 0);
        try {
            long low = offset;
            long high = offset;
            for (int d = 0; d < extents.length && !empty; d++) {
                long reach = Math.multiplyExact(extents[d] - 1, strides[d]);
                low = Math.addExact(low, Math.min(reach, 0));
                high = Math.addExact(high, Math.max(reach, 0));
            }
            count = empty ? 0 : LongStream.of(extents).reduce(1, Math::multiplyExact);
            lowest = empty ? 0 : low;
            end = empty ? 0 : Math.incrementExact(high);
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("the shape " + this + " overflows 64 bits", e);
        }
        if (lowest < 0) {
            throw new IllegalArgumentException(
                    "the shape " + this + " reaches element " + lowest + ", before the start");
        }
    }

    /** Dense, with the last index fastest. No extents at all is a single element. */
    public static Shape of(long... extents) {
        long[] strides = new long[extents.length];
        for (int d = extents.length - 1; d >= 0; d--) {
            // If this wraps, so does the count, which the constructor refuses.
            strides[d] = d == extents.length - 1 ? 1 : strides[d + 1] * extents[d + 1];
        }
        return new Shape(0, extents.clone(), strides);
    }

    /** Any view, with a stride for each extent. */
    public static Shape strided(long offset, long[] extents, long[] strides) {
        return new Shape(offset, extents.clone(), strides.clone());
    }

    /** The number of indices. */
    public int rank() {
        return extents.length;
    }

    /** How many values an index takes. */
    public long extent(int dimension) {
        return extents[dimension];
    }

    /** The elements between neighbours along an index. */
    public long stride(int dimension) {
        return strides[dimension];
    }

    /** Where element (0, 0, ...) lies. */
    public long offset() {
        return offset;
    }

    /** The product of the extents. */
    public long count() {
        return count;
    }

    /** How many elements a span needs to hold the tensor. */
    public long end() {
        return end;
    }

    /** The view in which one index runs from {@code first}, for {@code length} values. */
    public Shape slice(int dimension, long first, long length) {
        if (first < 0 || length < 0 || length > extents[dimension] - first) {
            throw new IndexOutOfBoundsException(
                    length + " indices from " + first + " do not lie in dimension " + dimension + " of " + this);
        }
        long[] cut = extents.clone();
        cut[dimension] = length;
        return new Shape(length == 0 ? offset : offset + first * strides[dimension], cut, strides);
    }

    /** The dense shape with the same extents. */
    public Shape dense() {
        return of(extents);
    }

    /**
     * The part of a span from the tensor's lowest element to its highest.
     *
     * @throws IndexOutOfBoundsException if the span is too short
     */
    public <T> Span<T> within(Span<T> span) {
        if (end > span.count()) {
            throw new IndexOutOfBoundsException("the shape " + this + " needs " + end + " elements, and has " + span);
        }
        return span.slice(lowest, end - lowest);
    }

    /** Copies the tensor out of {@code source} into dense order, at once. Both spans are in host memory. */
    public <T> void gather(Span<T> source, Span<T> dense) {
        move(source, dense, true);
    }

    /** The reverse of {@link #gather}. */
    public <T> void scatter(Span<T> dense, Span<T> target) {
        move(target, dense, false);
    }

    private <T> void move(Span<T> strided, Span<T> dense, boolean toDense) {
        if (dense.count() != count) {
            throw new IllegalArgumentException("the shape " + this + " has " + count + " elements, unlike " + dense);
        }
        MemorySegment spread = within(strided).segment();
        MemorySegment packed = dense.segment();
        long size = strided.type().bytes();
        int outer = rank();
        long run = 1;
        while (outer > 0 && (strides[outer - 1] == run || extents[outer - 1] == 1)) {
            run *= extents[--outer];
        }
        long[] index = new long[outer];
        long at = offset - lowest;
        for (long done = 0; done < count; done += run) {
            if (toDense) {
                MemorySegment.copy(spread, at * size, packed, done * size, run * size);
            } else {
                MemorySegment.copy(packed, done * size, spread, at * size, run * size);
            }
            for (int d = outer - 1; d >= 0; d--) {
                at += strides[d];
                if (++index[d] < extents[d]) {
                    break;
                }
                at -= extents[d] * strides[d];
                index[d] = 0;
            }
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape that
                && offset == that.offset
                && Arrays.equals(extents, that.extents)
                && Arrays.equals(strides, that.strides);
    }

    @Override
    public int hashCode() {
        return Objects.hash(offset, Arrays.hashCode(extents), Arrays.hashCode(strides));
    }

    @Override
    public String toString() {
        return Arrays.toString(extents) + " with strides " + Arrays.toString(strides) + " from " + offset;
    }
}
