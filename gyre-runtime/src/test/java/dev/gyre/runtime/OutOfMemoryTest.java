package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gyre.runtime.OutOfDeviceMemoryException.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OutOfMemoryTest {
    private final HostDevice device = HostDevice.open();
    private final Upstream system = device.upstream(MemoryKind.DEVICE);

    @AfterEach
    void close() {
        device.close();
    }

    private static OutOfDeviceMemoryException refusal(Pool pool, long bytes) {
        return catchThrowableOfType(OutOfDeviceMemoryException.class, () -> pool.allocate(BYTE, bytes));
    }

    private Pool over(LongFunction<Slab> slabs, BooleanSupplier reclaimer) {
        Upstream upstream = new Upstream() {
            @Override
            public Slab allocate(long bytes) {
                return slabs.apply(bytes);
            }

            @Override
            public long capacity() {
                return 1 << 20;
            }
        };
        return new Pool(device, MemoryKind.DEVICE, upstream, new PoolOptions(0, 4096, false), reclaimer);
    }

    @Test
    void theThreeCausesAreToldApart() {
        Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(4096, 4096, false));
        List<Span<Byte>> spans =
                IntStream.range(0, 4).mapToObj(_ -> pool.allocate(BYTE, 1024)).toList();
        pool.free(spans.get(0));
        pool.free(spans.get(2));

        OutOfDeviceMemoryException fragmented = refusal(pool, 2048);
        assertThat(fragmented.reason()).isEqualTo(Reason.FRAGMENTED);
        assertThat(fragmented)
                .hasMessage("out of memory in the memory of cpu: the pool is fragmented (requested 2048 bytes, in use"
                        + " 2048 bytes, peak demand 4096 bytes, largest free block 1024 bytes, limit 4096 bytes);"
                        + " a memory limit of at least 6144 bytes would fit it");
        assertThat(refusal(pool, 2049).reason()).isEqualTo(Reason.EXHAUSTED);
        assertThat(refusal(pool, 4097).reason()).isEqualTo(Reason.TOO_LARGE);
        assertThat(pool.statistics().peakDemand()).isEqualTo(2048 + 4352);

        pool.free(spans.get(1));
        assertThat(pool.allocate(BYTE, 3072).count()).isEqualTo(3072);
    }

    @Test
    void aLimitIsSuggestedOnlyIfItWouldHelp() {
        Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(0, 4096, false));
        long helpful = refusal(pool, 5000).helpfulLimit().orElseThrow();
        assertThat(refusal(device.newPool(MemoryKind.DEVICE, new PoolOptions(0, helpful - 1, false)), 5000))
                .isNotNull();
        assertThat(refusal(device.newPool(MemoryKind.DEVICE, new PoolOptions(0, helpful, false)), 5000))
                .isNull();
        assertThat(refusal(pool, 1L << 60)).hasMessageContaining("ever be").hasMessageNotContaining("would fit");
        assertThat(refusal(over(_ -> null, () -> false), 256))
                .hasMessageContaining("the system has no more")
                .hasMessageNotContaining("would fit");
    }

    @Test
    void anUpstreamThatFailsOrMisalignsIsAnExceptionAndCostsNothing() {
        List<String> released = new ArrayList<>();
        List<LongFunction<Slab>> answers = new ArrayList<>(List.of(
                _ -> {
                    throw new DeviceException("broken");
                },
                bytes -> new Slab(device, MemoryKind.DEVICE, 128, bytes, null, () -> released.add("odd")),
                system::allocate));
        try (Pool pool = over(bytes -> answers.removeFirst().apply(bytes), () -> false)) {
            assertThatThrownBy(() -> pool.allocate(BYTE, 4096)).hasMessage("broken");
            assertThatThrownBy(() -> pool.allocate(BYTE, 4096)).hasMessageContaining("not aligned to 256");
            assertThat(released).hasSize(1);
            assertThat(pool.allocate(BYTE, 4096).count()).isEqualTo(4096);
        }
    }

    @Test
    void noCallbackRunsUnderThePoolsLock() {
        List<Pool> pools = new ArrayList<>();
        List<PoolStatistics> seenByAnotherThread = new ArrayList<>();
        Runnable probe = () -> seenByAnotherThread.add(CompletableFuture.supplyAsync(pools.getFirst()::statistics)
                .orTimeout(20, TimeUnit.SECONDS)
                .join());
        pools.add(over(
                bytes -> {
                    probe.run();
                    return new Slab(device, MemoryKind.DEVICE, 256, bytes, null, probe);
                },
                () -> {
                    probe.run();
                    return false;
                }));
        try (Pool pool = pools.getFirst()) {
            pool.allocate(BYTE, 4096);
            assertThat(refusal(pool, 1)).isNotNull();
        }
        assertThat(seenByAnotherThread).hasSize(3);
    }

    @Test
    @Tag("gpu")
    void aCardThatRefusesGoesOnWorking() {
        try (CudaDevice card = TestDevices.gpu()) {
            // The context itself holds some of the card's memory.
            Pool pool = card.newPool(MemoryKind.DEVICE, new PoolOptions(0, Long.MAX_VALUE, false));
            assertThat(refusal(pool, pool.limit())).hasMessageContaining("the system has no more");
            Span<Long> word = pool.allocate(ElementType.LONG, 1);
            Stream stream = card.stream();
            stream.fill(word, 5L);
            assertThat(stream.readLongs(word)).containsExactly(5);
        }
    }
}
