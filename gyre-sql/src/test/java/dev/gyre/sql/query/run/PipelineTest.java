package dev.gyre.sql.query.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.TestKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Where a stage waits for a later one here, the test ends only if the two overlap. */
@Timeout(60)
class PipelineTest {
    private static final long LARGE = 1L << 34;
    private static final int GPU = 3;
    private static final int CPU = 1;

    private final List<Integer> used = new ArrayList<>();

    private void meet(int width, int runs, long bytes) throws IOException {
        CountDownLatch started = new CountDownLatch(runs);
        try (Pipeline pipeline = new Pipeline(width)) {
            for (int run : IntStream.range(0, runs).toArray()) {
                pipeline.submit(
                        bytes,
                        () -> {
                            started.countDown();
                            started.await();
                            return run;
                        },
                        used::add);
            }
            pipeline.drain();
        }
    }

    @Test
    void largeRunsOverlapOnAGpuAndAreUsedInOrder() throws IOException {
        meet(GPU, 3, LARGE);
        assertThat(used).containsExactly(0, 1, 2);
    }

    @Test
    void manySmallRunsOverlapOnAnyDevice() throws IOException {
        meet(CPU, 16, 1 << 20);
        assertThat(used).hasSize(16).isSorted();
    }

    @Test
    void aResultIsUsedWhileTheNextComputes() throws IOException {
        CountDownLatch computing = new CountDownLatch(1);
        try (Pipeline pipeline = new Pipeline(CPU)) {
            pipeline.submit(LARGE, () -> 0, result -> {
                awaitQuietly(computing);
                used.add(result);
            });
            pipeline.submit(
                    LARGE,
                    () -> {
                        computing.countDown();
                        return 1;
                    },
                    used::add);
            pipeline.drain();
        }
        assertThat(used).containsExactly(0, 1);
    }

    @Test
    void theCallerIsNeverFarAheadOfWhatIsUsed() throws IOException {
        AtomicInteger waiting = new AtomicInteger();
        try (Pipeline pipeline = new Pipeline(GPU)) {
            for (int run = 0; run < 200; run++) {
                pipeline.submit(LARGE, () -> 0, _ -> waiting.decrementAndGet());
                assertThat(waiting.incrementAndGet()).isLessThanOrEqualTo(4);
            }
            pipeline.drain();
        }
        assertThat(waiting).hasValue(0);
    }

    @Test
    void aFailedWriteIsThrownAndStopsTheRuns() throws IOException {
        AtomicBoolean stopped = new AtomicBoolean();
        CountDownLatch started = new CountDownLatch(1);
        try (Pipeline pipeline = new Pipeline(GPU)) {
            pipeline.submit(LARGE, () -> 0, _ -> {
                awaitQuietly(started);
                throw new IOException("the disk is full");
            });
            pipeline.submit(LARGE, () -> 1, used::add);
            pipeline.submit(
                    LARGE,
                    () -> {
                        try {
                            started.countDown();
                            new CountDownLatch(1).await();
                            return 2;
                        } finally {
                            stopped.set(true);
                        }
                    },
                    used::add);
            assertThatThrownBy(pipeline::drain).isInstanceOf(IOException.class).hasMessage("the disk is full");
        }
        assertThat(stopped).isTrue();
        assertThat(used).isEmpty();
    }

    @Test
    void fewSplitsAreHeldHoweverSmallTheirTasks() throws IOException {
        AtomicInteger held = new AtomicInteger();
        try (Pipeline pipeline = new Pipeline(GPU)) {
            for (int split = 0; split < 50; split++) {
                pipeline.awaitRoomToRead();
                assertThat(held.incrementAndGet()).isLessThanOrEqualTo(GPU + 1);
                pipeline.submit(1, held::decrementAndGet, used::add);
            }
            pipeline.drain();
        }
        assertThat(used).hasSize(50);
    }

    @Test
    void theStatedMemoryCountsRunsThatOverlap() {
        try (Engine cpu = Engine.open(
                TestKeys.simulated().serverKey(), EngineOptions.defaults().withDevices("cpu"))) {
            assertThat(Pipeline.peakBytes(1, 1_000, cpu)).isEqualTo(1_000);
            assertThat(Pipeline.peakBytes(99, 1_000, cpu)).isEqualTo(16_000);
        }
    }

    private static void awaitQuietly(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
