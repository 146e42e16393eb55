package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;
import static dev.gyre.runtime.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Memory that is freed while work on it is still queued. Each pool is so small that it must be reused. */
class StreamOrderTest {
    private static final int SIZE = 4096;
    private static final int SLOW = 50;

    private static Pool pool(Device device, MemoryKind kind) {
        return device.newPool(kind, new PoolOptions(SIZE, SIZE, false));
    }

    private static byte[] afterAllWork(Span<Byte> span, Stream... streams) {
        List.of(streams).forEach(Stream::synchronize);
        byte[] bytes = new byte[(int) span.count()];
        streams[0].download(span, Span.of(bytes));
        return bytes;
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void neitherAFreeNorReuseWaitsForWork() {
        Semaphore gate = new Semaphore(0);
        try (HostDevice device = HostDevice.open()) {
            Pool pool = pool(device, MemoryKind.DEVICE);
            HostStream stream = device.stream();
            Stream other = device.stream();
            try {
                Span<Byte> first = pool.allocate(BYTE, SIZE, stream);
                long address = first.address();
                stream.launch("stuck", List.of(first), _ -> gate.acquireUninterruptibly());
                pool.free(first);
                Span<Byte> second = pool.allocate(BYTE, SIZE, stream);
                assertThat(second.address()).isEqualTo(address);
                pool.free(second);
                assertThat(pool.allocate(BYTE, SIZE, other).address()).isEqualTo(address);
                assertThat(other.record().isDone()).isFalse();
            } finally {
                gate.release();
            }
        }
    }

    @OnEveryDevice
    void aThirdStreamInheritsTheWaitWhenListsAreMerged(Device device) {
        Pool pool = pool(device, MemoryKind.DEVICE);
        Stream a = device.stream();
        Stream b = device.stream();
        Stream c = device.stream();
        Span<Byte> all = pool.allocate(BYTE, SIZE, a);
        TestKernels.slowFill(a, all, 0xAA, SLOW);
        pool.free(all);
        pool.allocate(BYTE, 256, b);
        Span<Byte> rest = pool.allocate(BYTE, SIZE - 256, c);
        c.fill(rest, (byte) 0xCC);
        assertThat(afterAllWork(rest, a, b, c)).containsOnly(0xCC);
    }

    @OnEveryDevice
    void aFreeIsOrderedBehindEveryStreamThatUsedTheSpan(Device device) {
        Pool pool = pool(device, MemoryKind.DEVICE);
        Stream owner = device.stream();
        Stream guest = device.stream();
        Span<Byte> shared = pool.allocate(BYTE, SIZE, owner);
        TestKernels.slowFill(guest, shared, 0xAA, SLOW);
        pool.free(shared);
        Span<Byte> next = pool.allocate(BYTE, SIZE, owner);
        owner.fill(next, (byte) 0xCC);
        assertThat(afterAllWork(next, owner, guest)).containsOnly(0xCC);
    }

    @OnEveryDevice
    void aReusedSpanIsSafeOnAnotherStreamToo(Device device) {
        Pool pool = pool(device, MemoryKind.DEVICE);
        Stream owner = device.stream();
        Stream guest = device.stream();
        Span<Byte> first = pool.allocate(BYTE, SIZE, owner);
        TestKernels.slowFill(owner, first, 0xAA, SLOW);
        pool.free(first);
        Span<Byte> next = pool.allocate(BYTE, SIZE, owner);
        guest.fill(next, (byte) 0xCC);
        assertThat(afterAllWork(next, owner, guest)).containsOnly(0xCC);
    }

    @OnEveryDevice
    void theHostGetsMemoryOnlyWhenItsWorkIsDone(Device device) {
        Pool pool = pool(device, MemoryKind.PINNED);
        Stream stream = device.stream();
        Span<Byte> first = pool.allocate(BYTE, SIZE);
        TestKernels.slowFill(stream, first, 0xAA, SLOW);
        pool.free(first);
        Span<Byte> next = pool.allocate(BYTE, SIZE);
        next.segment().fill((byte) 0xCC);
        assertThat(afterAllWork(next, stream)).containsOnly(0xCC);
    }

    /** Each thread adds up spans that it frees at once. Any reuse under work in flight would change its total. */
    @OnEveryDevice
    void eightThreadsFightOverOnePool(Device device) throws Exception {
        int rounds = 1000;
        Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(0, 16 * SIZE, false));
        List<Callable<Void>> threads = IntStream.rangeClosed(1, 8)
                .<Callable<Void>>mapToObj(thread -> () -> {
                    SplittableRandom random = new SplittableRandom(thread);
                    try (Stream stream = device.stream();
                            Scratch scratch = stream.scratch()) {
                        Span<Long> total = scratch.upload(Span.of(new long[32]));
                        for (int round = 0; round < rounds; round++) {
                            Span<Long> span = pool.allocate(LONG, random.nextLong(32, SIZE / 8), stream);
                            stream.fill(span, (long) thread);
                            TestKernels.add(stream, total, span);
                            pool.free(span);
                            if (random.nextInt(200) == 0) {
                                pool.trim();
                            }
                        }
                        assertThat(stream.readLongs(total)).containsOnly((long) thread * rounds);
                    }
                    return null;
                })
                .toList();
        try (ExecutorService executor = Executors.newCachedThreadPool()) {
            for (Future<Void> result : executor.invokeAll(threads)) {
                result.get();
            }
        }
        assertThat(pool.statistics().inUse()).isZero();
    }
}
