package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeviceCacheTest {
    private static final int SIZE = 3 << 20;

    /** Every byte of a key is its id. */
    private record Key(Span<Byte> bytes) {}

    /** The last bytes arrive late. */
    private static Lease<Key> lease(Stream stream, int id) {
        return stream.device().cache().lease(id, Key.class, stream, residence -> {
            Span<Byte> bytes = residence.allocate(BYTE, SIZE);
            residence.stream().fill(bytes.slice(0, SIZE - 256), (byte) id);
            TestKernels.slowFill(residence.stream(), bytes.slice(SIZE - 256, 256), id, 10);
            return new Key(bytes);
        });
    }

    private static byte[] tail(Stream stream, Span<Byte> bytes) {
        byte[] tail = new byte[512];
        stream.download(bytes.slice(bytes.count() - tail.length, tail.length), Span.of(tail));
        return tail;
    }

    private static Device withRoomForTwo(Device probe) {
        return Devices.open(probe.name(), new DeviceOptions(2L * SIZE + SIZE / 2, 1, true));
    }

    private static List<Integer> resident(Device device) {
        return IntStream.rangeClosed(1, 4)
                .boxed()
                .filter(device.cache()::isResident)
                .toList();
    }

    @OnEveryDevice
    void sixteenThreadsLoadEachKeyOnceAndNeverSeeItHalfCopied(Device device) throws Exception {
        CyclicBarrier start = new CyclicBarrier(16);
        List<Callable<Void>> threads = IntStream.range(0, 16)
                .<Callable<Void>>mapToObj(thread -> () -> {
                    int id = 1 + thread % 2;
                    start.await();
                    try (Stream stream = device.stream();
                            Lease<Key> lease = lease(stream, id)) {
                        assertThat(tail(stream, lease.value().bytes())).containsOnly(id);
                    }
                    return null;
                })
                .toList();
        try (ExecutorService executor = Executors.newCachedThreadPool()) {
            for (Future<Void> result : executor.invokeAll(threads)) {
                result.get();
            }
        }
        assertThat(device.cache().statistics()).isEqualTo(new DeviceCache.Statistics(2, 2L * SIZE, 14, 2, 0));
    }

    @OnEveryDevice
    void aFailedLoadLeavesNothingAndCanBeTriedAgain(Device device) {
        Stream stream = device.stream();
        assertThatThrownBy(() -> device.cache().lease(1, Key.class, stream, residence -> {
                    residence.stream().zero(residence.allocate(BYTE, SIZE));
                    throw new DeviceException("the upload broke");
                }))
                .hasMessage("the upload broke");
        assertThat(device.memory().statistics().inUse()).isZero();
        try (Lease<Key> lease = lease(stream, 1)) {
            assertThat(tail(stream, lease.value().bytes())).containsOnly(1);
        }
    }

    @OnEveryDevice
    void theLeastRecentlyUsedGoesAndNeverOneInUse(Device probe) {
        try (Device device = withRoomForTwo(probe)) {
            Stream stream = device.stream();
            List.of(1, 2, 1, 3).forEach(id -> lease(stream, id).close());
            assertThat(resident(device)).containsExactly(1, 3);
            try (Lease<Key> oldest = lease(stream, 1)) {
                List.of(3, 4).forEach(id -> lease(stream, id).close());
                assertThat(resident(device)).containsExactly(1, 4);
                try (Lease<Key> _ = lease(stream, 4)) {
                    assertThatThrownBy(() -> lease(stream, 2)).isInstanceOf(OutOfDeviceMemoryException.class);
                }
                assertThat(tail(stream, oldest.value().bytes())).containsOnly(1);
            }
            device.memory().free(device.memory().allocate(BYTE, 2L * SIZE));
            assertThat(resident(device)).isEmpty();
        }
    }

    @OnEveryDevice
    void queuedWorkKeepsAKeyAfterItsLeaseIsClosed(Device probe) {
        try (Device device = withRoomForTwo(probe);
                Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Byte> copy = scratch.allocate(BYTE, 512);
            try (Lease<Key> lease = lease(stream, 1)) {
                TestKernels.slowFill(stream, copy, 0, 100);
                stream.copy(lease.value().bytes().slice(0, 512), copy);
            }
            Stream other = device.stream();
            try (Lease<Key> _ = lease(other, 2);
                    Lease<Key> _ = lease(other, 3)) {
                assertThat(tail(stream, copy)).containsOnly(1);
            }
        }
    }

    @Test
    void valuesInTheJavaHeapShareTheLimit() {
        try (Device device = HostDevice.open(DeviceOptions.defaults().withMemoryLimit(2500))) {
            Stream stream = device.stream();
            for (int id : List.of(1, 2, 1, 3)) {
                device.cache()
                        .lease(id, byte[].class, stream, residence -> {
                            residence.chargeHeap(1000);
                            return new byte[1000];
                        })
                        .close();
            }
            assertThat(resident(device)).containsExactly(1, 3);
            device.cache().clear();
            assertThat(device.cache().statistics()).isEqualTo(new DeviceCache.Statistics(0, 0, 1, 3, 3));
        }
    }
}
