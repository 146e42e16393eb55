package dev.gyre.runtime.tensor;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;

/** Nested loops, outermost first, that act as one index of a matrix product. */
record Axes(List<Axis> list) {
    /** Sorts the loops by a stride, so that the innermost moves least, and fuses those that continue each other. */
    static Axes of(List<Axis> axes, ToLongFunction<Axis> order) {
        List<Axis> sorted = new ArrayList<>(axes);
        sorted.removeIf(axis -> axis.extent() == 1);
        sorted.sort(Comparator.comparingLong(axis -> -Math.abs(order.applyAsLong(axis))));
        List<Axis> fused = new ArrayList<>();
        for (Axis axis : sorted) {
            boolean fuses = !fused.isEmpty() && fused.getLast().continues(axis);
            long outer = fuses ? fused.removeLast().extent() : 1;
            fused.add(new Axis(Math.multiplyExact(outer, axis.extent()), axis.a(), axis.b(), axis.c()));
        }
        return new Axes(List.copyOf(fused));
    }

    long size() {
        long size = 1;
        for (Axis axis : list) {
            size = Math.multiplyExact(size, axis.extent());
        }
        return size;
    }

    Axes swapped() {
        return new Axes(list.stream().map(Axis::swapped).toList());
    }

    /** How far the innermost loop steps in a tensor; the largest long if there is no loop. */
    long innermostStep(ToLongFunction<Axis> stride) {
        return list.isEmpty() ? Long.MAX_VALUE : Math.abs(stride.applyAsLong(list.getLast()));
    }

    /** The one stride with which the loops walk a tensor, if they do. */
    OptionalLong singleStride(ToLongFunction<Axis> stride) {
        for (int i = 1; i < list.size(); i++) {
            if (stride.applyAsLong(list.get(i - 1))
                    != stride.applyAsLong(list.get(i)) * list.get(i).extent()) {
                return OptionalLong.empty();
            }
        }
        return OptionalLong.of(list.isEmpty() ? 0 : stride.applyAsLong(list.getLast()));
    }

    /** Where step {@code index} of the loops lies in a tensor. */
    long offset(long index, ToLongFunction<Axis> stride) {
        long offset = 0;
        long rest = index;
        for (int i = list.size() - 1; i >= 0; i--) {
            Axis axis = list.get(i);
            offset += rest % axis.extent() * stride.applyAsLong(axis);
            rest /= axis.extent();
        }
        return offset;
    }

    /** The offsets of {@code count} steps from {@code first}; says whether they are consecutive elements. */
    boolean offsets(long first, int count, ToLongFunction<Axis> stride, long[] into) {
        long extent = list.isEmpty() ? 1 : list.getLast().extent();
        long step = list.isEmpty() ? 0 : stride.applyAsLong(list.getLast());
        boolean consecutive = true;
        long left = 0;
        for (int i = 0; i < count; i++, left--) {
            if (left == 0) {
                into[i] = offset(first + i, stride);
                left = extent - (first + i) % extent;
            } else {
                into[i] = into[i - 1] + step;
            }
            consecutive &= into[i] == into[0] + i;
        }
        return consecutive;
    }
}
