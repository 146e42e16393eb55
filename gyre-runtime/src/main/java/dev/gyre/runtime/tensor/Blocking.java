package dev.gyre.runtime.tensor;

import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Frame;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.runtime.plan.Variable;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Cuts a contraction into blocks that fit a device. There is a loop for each label that is cut: the result's labels
 * outside, so that a block of C stays on the device while all that is summed into it passes through.
 */
final class Blocking {
    /** Larger blocks would gain nothing, and need as much pinned memory. */
    private static final long LARGEST_USEFUL = 2L << 30;

    /** One for C, and two each for A and B. */
    private static final long LEAST = 5 * 256;

    private final Contraction whole;
    private final Map<Character, Long> extents;
    private final Map<Character, Long> block = new LinkedHashMap<>();
    private final Map<Character, Variable> loops = new LinkedHashMap<>();

    Blocking(Contraction whole, ElementType<?> a, ElementType<?> b, ElementType<?> c, long memory) {
        if (memory < LEAST) {
            throw new IllegalArgumentException(
                    "a blocked contraction needs " + LEAST + " bytes or more, not " + memory);
        }
        this.whole = whole;
        Labels labels = whole.labels;
        extents = labels.extents(whole.a, whole.b, whole.c);
        extents.forEach((label, extent) -> block.put(label, Math.max(extent, 1)));
        while (2 * bytes(labels.a(), a) + 2 * bytes(labels.b(), b) + bytes(labels.c(), c)
                > Math.min(memory, LARGEST_USEFUL)) {
            // Cutting a batch index moves no element twice; otherwise square blocks move the fewest.
            Character widest = Collections.max(
                    block.keySet(), Comparator.comparing(this::isDivisibleBatch).thenComparingLong(this::size));
            block.put(widest, Math.ceilDiv(size(widest), 2));
            loops.putIfAbsent(widest, Variable.named("block of " + widest));
        }
    }

    private long size(char label) {
        return block.getOrDefault(label, 1L);
    }

    private boolean isDivisibleBatch(char label) {
        Labels labels = whole.labels;
        return size(label) > 1
                && List.of(labels.a(), labels.b(), labels.c()).stream().allMatch(l -> l.indexOf(label) >= 0);
    }

    private double count(String labels) {
        return labels.chars().mapToDouble(label -> (double) size((char) label)).reduce(1, (x, y) -> x * y);
    }

    private double bytes(String labels, ElementType<?> type) {
        return Math.ceil(count(labels) * type.bytes() / 256) * 256;
    }

    /** The part of a tensor that the current iteration works on. */
    private Shape view(Frame frame, String labels, Shape shape) {
        Shape view = shape;
        for (int d = 0; d < labels.length(); d++) {
            Variable loop = loops.get(labels.charAt(d));
            if (loop != null) {
                long size = size(labels.charAt(d));
                long first = frame.value(loop) * size;
                view = view.slice(d, first, Math.min(size, shape.extent(d) - first));
            }
        }
        return view;
    }

    private Contraction step(Frame frame) {
        return whole.withShapes(
                view(frame, whole.labels.a(), whole.a).dense(),
                view(frame, whole.labels.b(), whole.b).dense(),
                view(frame, whole.labels.c(), whole.c).dense());
    }

    private boolean isSummed(char label) {
        return whole.labels.c().indexOf(label) < 0;
    }

    private Thunk loop(boolean summed, Thunk body) {
        Thunk nested = body;
        for (Map.Entry<Character, Variable> loop : loops.entrySet()) {
            if (isSummed(loop.getKey()) == summed) {
                long trips = Math.ceilDiv(extents.getOrDefault(loop.getKey(), 0L), size(loop.getKey()));
                nested = Thunk.repeat(loop.getValue(), Scalar.of(trips), nested);
            }
        }
        return nested;
    }

    <A, B, T> Thunk thunk(T alpha, Buffer<A> a, Buffer<B> b, T beta, Buffer<T> c) {
        Labels labels = whole.labels;
        Buffer<A> blockA = Buffer.staged("block of A", a.type(), (long) count(labels.a()));
        Buffer<B> blockB = Buffer.staged("block of B", b.type(), (long) count(labels.b()));
        Buffer<T> blockC = Buffer.temporary("block of C", c.type(), (long) count(labels.c()));
        Function<Frame, Shape> viewC = frame -> view(frame, labels.c(), whole.c);
        Thunk multiply = Thunk.kernel("contraction " + labels, List.of(blockA, blockB, blockC), frame -> {
            boolean first = loops.entrySet().stream()
                    .allMatch(loop -> !isSummed(loop.getKey()) || frame.value(loop.getValue()) == 0);
            step(frame)
                    .enqueueScaled(
                            frame.stream(),
                            Factor.of(alpha),
                            frame.span(blockA),
                            frame.span(blockB),
                            first ? Factor.of(beta) : Factor.ONE,
                            frame.span(blockC));
        });
        Thunk check =
                Thunk.inspect(List.of(a, b, c), frame -> whole.check(frame.span(a), frame.span(b), frame.span(c)));
        Thunk summand = Thunk.sequence(
                Thunk.dynamicSlice(a, frame -> view(frame, labels.a(), whole.a), blockA),
                Thunk.dynamicSlice(b, frame -> view(frame, labels.b(), whole.b), blockB),
                multiply,
                Thunk.progress(Scalar.computed(frame -> step(frame).nest.multiplyAdds())));
        return Thunk.sequence(
                check,
                loop(
                        false,
                        Thunk.sequence(
                                Factor.of(beta).isZero() ? Thunk.sequence() : Thunk.dynamicSlice(c, viewC, blockC),
                                loop(true, summand),
                                Thunk.dynamicUpdateSlice(c, viewC, blockC))));
    }
}
