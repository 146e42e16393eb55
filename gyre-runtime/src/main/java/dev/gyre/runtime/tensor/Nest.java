package dev.gyre.runtime.tensor;

import dev.gyre.runtime.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A contraction as a batch of matrix products: {@code C[batch, m, n]} sums {@code A[batch, m, k] B[batch, k, n]}. */
record Nest(Axes batch, Axes m, Axes n, Axes k) {
    private static final Axes NEVER = new Axes(List.of(new Axis(0, 0, 0, 0)));

    static Nest of(Labels labels, Shape a, Shape b, Shape c) {
        List<Axis> batch = new ArrayList<>();
        List<Axis> m = new ArrayList<>();
        List<Axis> n = new ArrayList<>();
        List<Axis> k = new ArrayList<>();
        labels.extents(a, b, c).forEach((label, extent) -> {
            Axis axis = new Axis(
                    extent, stride(label, labels.a(), a), stride(label, labels.b(), b), stride(label, labels.c(), c));
            boolean inA = labels.a().indexOf(label) >= 0;
            boolean inB = labels.b().indexOf(label) >= 0;
            (labels.c().indexOf(label) < 0 ? k : inA && inB ? batch : inA ? m : n).add(axis);
        });
        if (c.count() == 0) {
            return new Nest(NEVER, NEVER, NEVER, NEVER);
        }
        requireDistinctElements(labels, c);
        try {
            Axes summed =
                    a.count() == 0 || b.count() == 0 ? NEVER : Axes.of(k, b.count() > a.count() ? Axis::b : Axis::a);
            Nest nest = new Nest(Axes.of(batch, Axis::c), Axes.of(m, Axis::c), Axes.of(n, Axis::c), summed);
            if (nest.multiplyAdds() < 1L << 62) {
                return nest;
            }
        } catch (ArithmeticException overflow) {
            // Refused below, like any count too large.
        }
        throw new IllegalArgumentException(labels + " would take 2^62 multiplications or more");
    }

    /** A label that comes twice in an input walks its diagonal. */
    private static long stride(char label, String labels, Shape shape) {
        return IntStream.range(0, shape.rank())
                .filter(d -> labels.charAt(d) == label)
                .mapToLong(shape::stride)
                .sum();
    }

    /** Each stride must clear all that the smaller ones reach. That holds for every slice of a permuted dense tensor. */
    private static void requireDistinctElements(Labels labels, Shape c) {
        List<Integer> order = IntStream.range(0, c.rank())
                .filter(d -> c.extent(d) > 1)
                .boxed()
                .sorted(Comparator.comparingLong(d -> Math.abs(c.stride(d))))
                .toList();
        long reach = 0;
        for (int d : order) {
            if (Math.abs(c.stride(d)) <= reach) {
                throw new IllegalArgumentException(
                        "in " + labels + ", elements of the result might share memory: its shape is " + c);
            }
            reach += Math.abs(c.stride(d)) * (c.extent(d) - 1);
        }
    }

    long multiplyAdds() {
        return Math.multiplyExact(batch.size() * m.size() * n.size(), k.size());
    }

    Nest withNothingToSum() {
        return new Nest(batch, m, n, NEVER);
    }

    /** The same product with A and B exchanged. */
    Nest swapped() {
        return new Nest(batch.swapped(), n.swapped(), m.swapped(), k.swapped());
    }
}
