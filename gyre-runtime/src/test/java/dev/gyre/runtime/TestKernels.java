package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.URL;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Small kernels that run on any stream. */
public final class TestKernels {
    private TestKernels() {}

    static URL image() {
        URL image = TestKernels.class.getResource("/META-INF/cuda/test-kernels.fatbin");
        assumeTrue(image != null, "the kernels were not built, for want of nvcc");
        return image;
    }

    public static CudaKernel kernel(CudaDevice device, String name) {
        return device.module(image()).kernel(name);
    }

    public static void add(Stream stream, Span<Long> target, Span<Long> source) {
        long count = target.count();
        Span<Long> from = source.slice(0, count);
        switch (stream) {
            case CudaStream s -> s.launch(kernel(s.device(), "add"), Grid.covering(count, 256), target, from, count);
            case HostStream s ->
                s.launch("add", List.of(target, from), _ -> {
                    for (long i = 0; i < count; i++) {
                        target.segment().setAtIndex(JAVA_LONG, i, get(target, i) + get(from, i));
                    }
                });
        }
    }

    public static void addConstant(Stream stream, Span<Long> target, long value) {
        long count = target.count();
        switch (stream) {
            case CudaStream s ->
                s.launch(kernel(s.device(), "add_constant"), Grid.covering(count, 256), target, value, count);
            case HostStream s ->
                s.launch("add_constant", List.of(target), _ -> {
                    for (long i = 0; i < count; i++) {
                        target.segment().setAtIndex(JAVA_LONG, i, get(target, i) + value);
                    }
                });
        }
    }

    public static void less(Stream stream, Span<Integer> result, Span<Long> value, long bound) {
        switch (stream) {
            case CudaStream s -> s.launch(kernel(s.device(), "less"), Grid.of(1, 1), result, value, bound);
            case HostStream s ->
                s.launch(
                        "less",
                        List.of(result, value),
                        _ -> result.segment().set(JAVA_INT, 0, get(value, 0) < bound ? 1 : 0));
        }
    }

    public static void slowFill(Stream stream, Span<Byte> target, int value, int milliseconds) {
        switch (stream) {
            case CudaStream s ->
                s.launch(
                        kernel(s.device(), "slow_fill"),
                        Grid.of(1, 256),
                        target,
                        (byte) value,
                        target.count(),
                        milliseconds);
            case HostStream s ->
                s.launch("slow_fill", List.of(target), _ -> {
                    for (int i = 0; i < milliseconds; i++) {
                        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
                    }
                    target.segment().fill((byte) value);
                });
        }
    }

    /** Sets one element to 1, with no check of the index. */
    public static void writeAt(Stream stream, Span<Long> target, long index) {
        switch (stream) {
            case CudaStream s -> s.launch(kernel(s.device(), "write_at"), Grid.of(1, 1), target, index);
            case HostStream s ->
                s.launch(
                        "write_at",
                        List.of(target),
                        _ -> target.slab.segment().set(JAVA_LONG, target.offset + 8 * index, 1));
        }
    }

    private static long get(Span<Long> span, long index) {
        return span.segment().getAtIndex(JAVA_LONG, index);
    }
}
