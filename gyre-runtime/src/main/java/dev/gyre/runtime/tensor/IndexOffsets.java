package dev.gyre.runtime.tensor;

import java.util.function.ToLongFunction;

/** Where some successive values of one index lie in a tensor, in real numbers from its origin. */
final class IndexOffsets {
    final long[] offsets;
    int count;

    /** Whether they are neighbours in memory, so that one bulk copy reads them. */
    boolean consecutive;

    IndexOffsets(int capacity) {
        offsets = new long[capacity];
    }

    /** {@code parts} is the number of real numbers in one element. */
    void set(Axes axes, long first, int count, ToLongFunction<Axis> stride, int parts) {
        this.count = count;
        consecutive = axes.offsets(first, count, stride, offsets) && parts == 1;
        for (int i = 0; parts > 1 && i < count; i++) {
            offsets[i] *= parts;
        }
    }

    /** The distance between the first two. */
    long step() {
        return count < 2 ? Long.MAX_VALUE : Math.abs(offsets[1] - offsets[0]);
    }
}
