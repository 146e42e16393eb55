package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;
import static dev.gyre.runtime.ElementType.COMPLEX;
import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.runtime.ElementType.LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What every device's streams do. */
class StreamTest {
    @OnEveryDevice
    void transfersSurviveManyStagesBehindQueuedWork(Device device) {
        long[] words =
                new SplittableRandom(1).longs(5 * Stream.STAGE_BYTES / 8 + 3).toArray();
        long[] source = words.clone();
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            TestKernels.slowFill(stream, scratch.allocate(BYTE, 1), 0, 50);
            Span<Long> first = scratch.upload(Span.of(source));
            Arrays.fill(source, 0);
            Span<Long> second = scratch.allocate(LONG, words.length);
            stream.copy(first, second);
            assertThat(Arrays.mismatch(stream.readLongs(second), words)).isEqualTo(-1);
        }
    }

    @OnEveryDevice
    void copiesPassThroughEveryKindOfMemory(Device device) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch();
                Arena arena = Arena.ofConfined()) {
            Span<Long> pinned = scratch.pinned(LONG, 3);
            Span<Long> own = scratch.allocate(LONG, 3);
            Span<Long> back = scratch.pinned(LONG, 3);
            Span<Long> confined = Span.of(LONG, arena.allocate(JAVA_LONG, 3));
            long[] out = new long[3];
            stream.copy(Span.of(new long[] {1, 2, 3}), pinned);
            stream.copy(pinned, own);
            TestKernels.addConstant(stream, own, 10);
            stream.copy(own, back);
            stream.copy(back, confined);
            stream.copy(confined, own);
            stream.copy(own, Span.of(out));
            stream.synchronize();
            assertThat(out).containsExactly(11, 12, 13);
        }
    }

    @OnEveryDevice
    void fillsEachTypeAndNothingBeyond(Device device) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> longs = scratch.allocate(LONG, 9);
            stream.zero(longs);
            stream.fill(longs.slice(1, 7), -1L << 40 | 5);
            long v = -1L << 40 | 5;
            assertThat(stream.readLongs(longs)).containsExactly(0, v, v, v, v, v, v, v, 0);
            Span<Integer> ints = scratch.allocate(INT, 3);
            stream.fill(ints, -7);
            assertThat(stream.readInts(ints)).containsExactly(-7, -7, -7);
            Span<Complex> complex = scratch.allocate(COMPLEX, 3);
            stream.fill(complex, new Complex(1.5, -2));
            assertThat(stream.readDoubles(complex.as(DOUBLE))).containsExactly(1.5, -2, 1.5, -2, 1.5, -2);
        }
    }

    @OnEveryDevice
    void badCopiesAreRefused(Device device) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> span = scratch.allocate(LONG, 8);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> stream.copy(Span.of(new long[9]), span))
                    .withMessageContaining("sizes differ");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> stream.copy(span.slice(0, 5), span.slice(3, 5)))
                    .withMessageContaining("overlap");
            assertThatThrownBy(() -> span.slice(4, 5)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> span.slice(1, Long.MAX_VALUE)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> span.as(BYTE).slice(4, 8).as(LONG))
                    .withMessageContaining("not aligned");
            device.memory().free(span);
            assertThatIllegalStateException()
                    .isThrownBy(() -> stream.zero(span.slice(0, 1)))
                    .withMessageContaining("freed");
            assertThatIllegalStateException().isThrownBy(() -> TestKernels.addConstant(stream, span, 1));
        }
    }

    @OnEveryDevice
    void anEventOrdersTwoStreams(Device device) {
        try (Stream a = device.stream();
                Stream b = device.stream();
                Scratch scratch = a.scratch()) {
            Span<Long> word = scratch.allocate(LONG, 1);
            TestKernels.slowFill(a, word.as(BYTE), 1, 30);
            Event written = a.record();
            b.await(written);
            TestKernels.addConstant(b, word, 1);
            assertThat(b.readLongs(word)).containsExactly(0x0101010101010102L);
            assertThat(written.isDone()).isTrue();
        }
    }

    @OnEveryDevice
    void noThreadNeedsSettingUp(Device opened) throws Exception {
        try (ExecutorService pool = Executors.newCachedThreadPool();
                ExecutorService third = Executors.newSingleThreadExecutor();
                ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            Device device = Devices.open(opened.name());
            Callable<Long> work = () -> {
                try (Stream stream = device.stream();
                        Scratch scratch = stream.scratch()) {
                    Span<Long> sum = scratch.upload(Span.of(new long[1]));
                    for (int i = 1; i <= 10; i++) {
                        Thread.sleep(1);
                        TestKernels.addConstant(stream, sum, i);
                    }
                    return stream.readLongs(sum)[0];
                }
            };
            assertThat(pool.submit(work).get()).isEqualTo(55);
            assertThat(virtual.submit(work).get()).isEqualTo(55);
            third.submit(device::close).get();
            assertThat(device.isClosed()).isTrue();
        }
    }

    @OnEveryDevice
    void oneThreadAlternatesBetweenTwoDevices(Device first) {
        try (Device second = Devices.open(first.name());
                Stream a = first.stream();
                Stream b = second.stream()) {
            for (int round = 0; round < 4; round++) {
                Stream stream = round % 2 == 0 ? a : b;
                Device device = stream.device();
                Span<Byte> span = device.memory().allocate(BYTE, 1 << 20, stream);
                TestKernels.slowFill(stream, span, round, 5);
                device.memory().free(span);
                assertThat(stream.record().device()).isSameAs(device);
                assertThat(device.memory().trim()).isPositive();
            }
            assertThatIllegalArgumentException().isThrownBy(() -> first.memory().allocate(BYTE, 1, b));
        }
    }

    @OnEveryDevice
    void closingWaitsAndLaterUseThrows(Device opened) {
        Device device = Devices.open(opened.name(), DeviceOptions.defaults().withTracking(false));
        Stream stream = device.stream();
        Span<Byte> span = device.memory().allocate(BYTE, 1 << 20, stream);
        Span<Long> pinned = device.pinned().allocate(LONG, 1);
        var stale = pinned.segment();
        TestKernels.slowFill(stream, span, 1, 50);
        Event written = stream.record();
        device.close();
        assertThat(written.isDone()).isTrue();
        device.close();
        stream.close();
        assertThatIllegalStateException().isThrownBy(device::stream).withMessageContaining("closed");
        assertThatIllegalStateException().isThrownBy(() -> stream.zero(span));
        assertThatIllegalStateException().isThrownBy(stream::synchronize);
        assertThatIllegalStateException().isThrownBy(() -> device.memory().allocate(BYTE, 1));
        assertThatIllegalStateException().isThrownBy(() -> stale.get(JAVA_LONG, 0));
        try (Stream other = opened.stream()) {
            assertThatIllegalStateException().isThrownBy(() -> other.zero(pinned));
        }
    }
}
