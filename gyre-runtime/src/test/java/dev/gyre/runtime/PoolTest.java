package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;
import static dev.gyre.runtime.ElementType.COMPLEX;
import static dev.gyre.runtime.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;

class PoolTest {
    @OnEveryDevice
    void everyKindOfMemoryIsAlignedGrowsAndIsTrimmed(Device device) {
        for (MemoryKind kind : MemoryKind.values()) {
            try (Pool pool = device.newPool(kind, new PoolOptions(0, 16 << 20, false))) {
                Span<Long> small = pool.allocate(LONG, 3);
                Span<Complex> next = pool.allocate(COMPLEX, 17);
                Span<Byte> large = pool.allocate(BYTE, 8 << 20);
                assertThat(List.of(small, next, large)).allMatch(s -> s.address() % 256 == 0 && s.kind() == kind);
                assertThat(pool.statistics().inUse()).isEqualTo(256 + 512 + (8 << 20));
                pool.free(large);
                assertThat(pool.trim()).isEqualTo(8 << 20);
                pool.free(small);
                assertThat(pool.trim()).isZero();
                pool.free(next);
                assertThat(pool.trim()).isPositive();
                assertThat(pool.statistics().reserved()).isZero();
            }
        }
    }

    @OnEveryDevice
    void anEmptySpanAllocatesNothing(Device device) {
        Span<Long> empty = device.memory().allocate(LONG, 0);
        assertThat(device.stream().readLongs(empty)).isEmpty();
        device.memory().free(empty);
        assertThat(device.memory().statistics())
                .extracting(PoolStatistics::reserved, PoolStatistics::allocations)
                .containsOnly(0L);
    }

    @OnEveryDevice
    void badFreesThrowAndThePoolStaysUsable(Device device) {
        Pool pool = device.memory();
        Span<Long> span = pool.allocate(LONG, 64);
        for (Span<?> part : List.of(span.slice(0, 32), span.slice(0, 64), span.as(BYTE))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pool.free(part))
                    .withMessageContaining("slice");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.pinned().free(span))
                .withMessageContaining("not allocated by this pool");
        assertThatIllegalArgumentException().isThrownBy(() -> pool.free(Span.of(new long[1])));
        pool.free(span);
        Span<Long> heir = pool.allocate(LONG, 64);
        assertThatIllegalStateException().isThrownBy(() -> pool.free(span)).withMessageContaining("already freed");
        Stream stream = device.stream();
        assertThatIllegalStateException().isThrownBy(() -> stream.zero(span)).withMessageContaining("was freed");
        stream.fill(heir, 7L);
        assertThat(stream.readLongs(heir)).containsOnly(7);
        pool.free(heir);
        assertThat(pool.statistics().inUse()).isZero();
    }

    @OnEveryDevice
    void impossibleSizesAndAlignmentsAreRefused(Device device) {
        for (long count : new long[] {-1, 1L << 61, Long.MAX_VALUE}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> device.memory().allocate(LONG, count))
                    .withMessageContaining("not a possible size");
        }
        assertThatIllegalArgumentException().isThrownBy(() -> new PoolOptions(100, 1024, false));
        assertThatIllegalArgumentException().isThrownBy(() -> new PoolOptions(2048, 1024, false));
        try (Scratch scratch = device.stream().scratch()) {
            Span<Byte> bytes = scratch.allocate(BYTE, 32);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> bytes.slice(4, 8).as(LONG))
                    .withMessageContaining("not aligned");
            assertThatThrownBy(() -> bytes.slice(1, Long.MAX_VALUE)).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @OnEveryDevice
    void aSmallPoolGivesItsWholeLimit(Device device) {
        try (Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(256, 1024, false))) {
            assertThat(pool.allocate(BYTE, 1024).count()).isEqualTo(1024);
        }
    }

    @OnEveryDevice
    void aSmallSpanLeavesNearlyAllOfTheLimitInOnePiece(Device device) {
        try (Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(0, 4 << 20, false))) {
            pool.allocate(BYTE, 1);
            assertThat(pool.allocate(BYTE, 63 << 16).count()).isEqualTo(63 << 16);
        }
    }

    @OnEveryDevice
    void whatTwoStreamsFreedComesBackInOnePiece(Device device) {
        List<Stream> streams = List.of(device.stream(), device.stream());
        for (long initial : new long[] {0, 64 << 20}) {
            try (Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(initial, 64 << 20, false))) {
                List<Span<Byte>> spans = new ArrayList<>();
                for (int i = 0; i < 64; i++) {
                    spans.add(pool.allocate(BYTE, 1 << 20, streams.get(i % 2)));
                }
                TestKernels.slowFill(streams.get(1), spans.getLast(), 1, 20);
                spans.forEach(pool::free);
                pool.allocate(BYTE, 64 << 20, streams.getFirst());
                assertThat(pool.statistics().inUse()).isEqualTo(64 << 20);
            }
        }
    }

    @OnEveryDevice
    void scratchIsFreedWhenItsScopeThrows(Device device) {
        Stream stream = device.stream();
        assertThatThrownBy(() -> {
                    try (Scratch scratch = stream.scratch()) {
                        stream.zero(scratch.allocate(LONG, 100));
                        scratch.pinned(LONG, 100);
                        scratch.allocate(BYTE, 1L << 60);
                    }
                })
                .isInstanceOf(OutOfDeviceMemoryException.class);
        assertThat(device.memory().statistics().inUse()).isZero();
        assertThat(device.pinned().statistics().inUse()).isZero();
    }

    @OnEveryDevice
    void aClosedPoolRefusesItsSpans(Device device) {
        Pool pool = device.newPool(MemoryKind.PINNED, new PoolOptions(0, 1 << 20, false));
        Span<Long> span = pool.allocate(LONG, 1);
        var kept = span.segment();
        pool.close();
        pool.close();
        pool.free(span);
        assertThatIllegalStateException().isThrownBy(() -> pool.allocate(LONG, 1));
        assertThatIllegalStateException().isThrownBy(span::segment);
        assertThatIllegalStateException().isThrownBy(() -> kept.fill((byte) 0));
    }
}
