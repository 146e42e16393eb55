package dev.gyre.bench;

import static dev.gyre.runtime.ElementType.BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.MemoryKind;
import dev.gyre.runtime.Pool;
import dev.gyre.runtime.PoolOptions;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * An allocation and its free, in stream order, from one thread. A unit is one such pair, of a random size up to 64 KiB.
 * On a GPU, {@code driver-async} is the same through the driver's own allocator.
 */
final class PoolSuite implements Suite {
    private static final int PAIRS = 1 << 16;
    private static final int LARGEST = 64 << 10;

    private final long[] sizes =
            new SplittableRandom(1).longs(PAIRS, 1, LARGEST + 1).toArray();

    @Override
    public void run(Device device, Consumer<Measurement> report) {
        try (Stream stream = device.stream()) {
            report.accept(pool("pool-warm", stream, 1));
            report.accept(pool("pool-10k-free-blocks", stream, 10_000));
            if (stream instanceof CudaStream cuda) {
                Rival.find("libcuda.so.1", "nvcuda.dll").ifPresent(driver -> report.accept(driver(driver, cuda)));
            }
        }
    }

    /** The free blocks have random sizes too, and a live span after each keeps them apart. */
    private Measurement pool(String name, Stream stream, int freeBlocks) {
        // One slab, so that no separator can land in the tail of an earlier one.
        long bytes = (freeBlocks + 1L) * (LARGEST + 256);
        PoolOptions options = new PoolOptions(bytes, bytes, false);
        try (Pool pool = stream.device().newPool(MemoryKind.DEVICE, options)) {
            List<Span<Byte>> holes = new ArrayList<>();
            for (int i = 0; i < freeBlocks; i++) {
                holes.add(pool.allocate(BYTE, i == 0 ? LARGEST : sizes[i], stream));
                pool.allocate(BYTE, 1, stream);
            }
            holes.forEach(pool::free);
            long inUse = pool.statistics().inUse();
            Measurement row = time(name, stream, freeBlocks, 31, () -> {
                for (long size : sizes) {
                    pool.free(pool.allocate(BYTE, size, stream));
                }
            });
            if (pool.statistics().inUse() != inUse) {
                throw new IllegalStateException("the pool lost count: " + pool.statistics());
            }
            return row;
        }
    }

    private Measurement driver(Rival driver, CudaStream stream) {
        MethodHandle allocate = driver.function("cuMemAllocAsync", JAVA_LONG, JAVA_LONG, JAVA_LONG);
        MethodHandle free = driver.function("cuMemFreeAsync", JAVA_LONG, JAVA_LONG);
        long handle = stream.handle();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment pointer = arena.allocate(JAVA_LONG);
            Rival.Calls pairs = () -> {
                int status = 0;
                for (int i = 0; i < PAIRS && status == 0; i++) {
                    status = (int) allocate.invokeExact(pointer.address(), sizes[i], handle);
                    status = status != 0 ? status : (int) free.invokeExact(pointer.get(JAVA_LONG, 0), handle);
                }
                return status;
            };
            return time(
                    "driver-async",
                    stream,
                    1,
                    3,
                    () -> Rival.check(() -> stream.callLibrary("cuMemAllocAsync", () -> Rival.check(pairs))));
        }
    }

    private static Measurement time(String name, Stream stream, long batch, int runs, Runnable pairs) {
        Timing.warmUp(1, pairs);
        double seconds = Timing.medianSeconds(runs, pairs);
        return Measurement.of(name, stream.device().name(), batch, 1, seconds / PAIRS)
                .with("nanoseconds", seconds / PAIRS * 1e9);
    }
}
