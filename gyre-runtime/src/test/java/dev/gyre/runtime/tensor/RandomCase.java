package dev.gyre.runtime.tensor;

import static dev.gyre.runtime.ElementType.COMPLEX;
import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.FLOAT;
import static dev.gyre.runtime.ElementType.LONG;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.Complex;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.plan.Arguments;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Plan;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A contraction with random labels, index order and strides, and its answer by a plain loop. The numbers are small
 * integers, apart from longs, so every type gives that answer exactly, in any order of addition.
 */
final class RandomCase<T> {
    /** A tensor's memory, with each real or imaginary part as a long. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Data<T>(String labels, Shape shape, ElementType<T> type, long[] re, long[] im) {
        Span<T> encode() {
            Span<T> span = Span.of(type, MemorySegment.ofArray(new byte[(int) type.bytes(re.length)]));
            MemorySegment bytes = span.segment();
            for (int i = 0; i < re.length; i++) {
                switch (NumberKind.find(type)) {
                    case I64 -> bytes.setAtIndex(JAVA_LONG_UNALIGNED, i, re[i]);
                    case F32 -> bytes.setAtIndex(JAVA_FLOAT_UNALIGNED, i, (float) re[i]);
                    case F64 -> bytes.setAtIndex(JAVA_DOUBLE_UNALIGNED, i, (double) re[i]);
                    case C128 -> {
                        bytes.setAtIndex(JAVA_DOUBLE_UNALIGNED, 2L * i, (double) re[i]);
                        bytes.setAtIndex(JAVA_DOUBLE_UNALIGNED, 2L * i + 1, (double) im[i]);
                    }
                }
            }
            return span;
        }

        int at(long[] index) {
            long at = shape.offset();
            for (int d = 0; d < labels.length(); d++) {
                at += index[labels.charAt(d) - 'a'] * shape.stride(d);
            }
            return (int) at;
        }
    }

    private final SplittableRandom random;
    private final long[] extents;
    private final long[] alphaParts;
    private final long[] betaParts;
    final Data<?> a;
    final Data<?> b;
    final Data<T> c;
    final T alpha;
    final T beta;
    final Contraction contraction;

    static RandomCase<?> of(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<List<Character>> labels = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        long[] extents = new long[random.nextInt(7)];
        long work = 1;
        for (int i = 0; i < extents.length; i++) {
            // Which tensors have the label: mostly batch, m, n and k; sometimes one input alone, or one twice.
            String holders = List.of("012", "02", "02", "12", "12", "01", "01", "0", "1", "002")
                    .get(random.nextInt(10));
            long most = holders.equals("002") ? 4 : Math.min(random.nextInt(3) == 0 ? 600 : 9, 60_000 / work);
            extents[i] = random.nextInt(60) == 0 ? 0 : random.nextLong(1, Math.max(most, 1) + 1);
            work *= Math.max(extents[i], 1);
            for (int holder : holders.chars().toArray()) {
                List<Character> own = labels.get(holder - '0');
                own.add(random.nextInt(own.size() + 1), (char) ('a' + i));
            }
        }
        List<String> text = labels.stream()
                .map(own -> own.stream().map(String::valueOf).collect(Collectors.joining()))
                .toList();
        return new RandomCase<>(random, List.of(LONG, FLOAT, DOUBLE, COMPLEX).get((int) (seed % 4)), text, extents);
    }

    RandomCase(SplittableRandom random, ElementType<T> type, List<String> labels, long... extents) {
        this.random = random;
        this.extents = extents;
        a = type.equals(COMPLEX) && random.nextInt(3) == 0
                ? data(labels.get(0), DOUBLE, true)
                : data(labels.get(0), type, true);
        b = type.equals(COMPLEX) && random.nextInt(3) == 0
                ? data(labels.get(1), DOUBLE, true)
                : data(labels.get(1), type, true);
        c = data(labels.get(2), type, false);
        alphaParts = new long[] {random.nextInt(-2, 6), type.equals(COMPLEX) ? random.nextInt(3) : 0};
        betaParts = new long[] {random.nextInt(-1, 3), type.equals(COMPLEX) ? random.nextInt(2) : 0};
        alpha = box(alphaParts);
        beta = box(betaParts);
        contraction = Contraction.of(a.labels + "," + b.labels + "->" + c.labels, a.shape, b.shape, c.shape);
    }

    @SuppressWarnings("unchecked")
    private T box(long[] parts) {
        return (T)
                switch (NumberKind.find(c.type)) {
                    case I64 -> (Object) parts[0];
                    case F32 -> (Object) (float) parts[0];
                    case F64 -> (Object) (double) parts[0];
                    case C128 -> new Complex((double) parts[0], (double) parts[1]);
                };
    }

    private <U> Data<U> data(String labels, ElementType<U> type, boolean input) {
        long[] sizes = labels.chars().mapToLong(label -> extents[label - 'a']).toArray();
        long[] strides = new long[sizes.length];
        boolean dense = random.nextBoolean();
        long offset = dense ? 0 : random.nextInt(4);
        long step = dense ? 1 : random.nextInt(1, 3);
        for (int d = sizes.length - 1; d >= 0; d--) {
            int oddity = dense ? -1 : random.nextInt(8);
            strides[d] = oddity == 0 ? -step : oddity == 1 && input ? 0 : step;
            offset += oddity == 0 ? step * Math.max(0, sizes[d] - 1) : 0;
            step = step * Math.max(1, sizes[d]) + (dense ? 0 : random.nextInt(3));
        }
        Shape shape = Shape.strided(offset, sizes, strides);
        long count = shape.end() + 2;
        long[] re = (type.equals(LONG) ? random.longs(count) : random.longs(count, -3, 4)).toArray();
        long[] im = type.equals(COMPLEX) ? random.longs(count, -3, 4).toArray() : new long[re.length];
        return new Data<>(labels, shape, type, re, im);
    }

    /** Checks all of C's memory, the gaps in it too. */
    void verify(Span<T> actual) {
        long[] re = c.re.clone();
        long[] im = c.im.clone();
        long[] resultExtents = IntStream.range(0, extents.length)
                .mapToLong(i -> c.labels.indexOf('a' + i) < 0 ? 1 : extents[i])
                .toArray();
        forEachIndex(resultExtents, index -> {
            int at = c.at(index);
            re[at] = betaParts[0] * c.re[at] - betaParts[1] * c.im[at];
            im[at] = betaParts[0] * c.im[at] + betaParts[1] * c.re[at];
        });
        forEachIndex(extents, index -> {
            int i = a.at(index);
            int j = b.at(index);
            long productRe = a.re[i] * b.re[j] - a.im[i] * b.im[j];
            long productIm = a.re[i] * b.im[j] + a.im[i] * b.re[j];
            re[c.at(index)] += alphaParts[0] * productRe - alphaParts[1] * productIm;
            im[c.at(index)] += alphaParts[0] * productIm + alphaParts[1] * productRe;
        });
        Span<T> expected = new Data<>(c.labels, c.shape, c.type, re, im).encode();
        assertThat(Arrays.mismatch(parts(actual), parts(expected)))
                .as("first wrong part in %s", this)
                .isEqualTo(-1);
    }

    /** Adding zero makes the two floating-point zeros one. */
    private static long[] parts(Span<?> span) {
        MemorySegment bytes = span.segment();
        return switch (NumberKind.find(span.type())) {
            case I64 -> bytes.toArray(JAVA_LONG_UNALIGNED);
            case F32 ->
                LongStream.range(0, span.count())
                        .map(i -> Float.floatToIntBits(bytes.getAtIndex(JAVA_FLOAT_UNALIGNED, i) + 0f))
                        .toArray();
            case F64, C128 ->
                DoubleStream.of(bytes.toArray(JAVA_DOUBLE_UNALIGNED))
                        .mapToLong(x -> Double.doubleToLongBits(x + 0.0))
                        .toArray();
        };
    }

    private static void forEachIndex(long[] extents, Consumer<long[]> action) {
        long[] index = new long[extents.length];
        for (long left = LongStream.of(extents).reduce(1, Math::multiplyExact); left > 0; left--) {
            action.accept(index);
            for (int d = 0; d < index.length && ++index[d] == extents[d]; d++) {
                index[d] = 0;
            }
        }
    }

    void check(Stream stream) {
        try (Scratch scratch = stream.scratch()) {
            Span<T> result = c.encode();
            Span<T> onDevice = scratch.upload(result);
            contraction.enqueue(stream, alpha, scratch.upload(a.encode()), scratch.upload(b.encode()), beta, onDevice);
            stream.download(onDevice, result);
            verify(result);
        }
    }

    /** Returns the number of blocks that reported progress. */
    long checkBlocked(Device device, long memory) {
        return checkBlocked(device, memory, a, b);
    }

    private <A, B> long checkBlocked(Device device, long memory, Data<A> left, Data<B> right) {
        Buffer<A> bufferA = Buffer.argument("a", left.type);
        Buffer<B> bufferB = Buffer.argument("b", right.type);
        Buffer<T> bufferC = Buffer.argument("c", c.type);
        Plan plan = Plan.of(contraction.blockedThunk(alpha, bufferA, bufferB, beta, bufferC, memory));
        assertThat(plan.peakBytes()).isLessThanOrEqualTo(memory);
        Span<T> result = c.encode();
        List<Long> progress = new ArrayList<>(List.of(0L));
        plan.run(
                device,
                Arguments.none()
                        .with(bufferA, left.encode())
                        .with(bufferB, right.encode())
                        .with(bufferC, result)
                        .withProgress(progress::add));
        verify(result);
        assertThat(progress.getLast()).isEqualTo(LongStream.of(extents).reduce(1, Math::multiplyExact));
        return progress.size() - 1L;
    }

    @Override
    public String toString() {
        return "%s of %s %s and %s %s into %s %s"
                .formatted(contraction, a.type, a.shape, b.type, b.shape, c.type, c.shape);
    }
}
