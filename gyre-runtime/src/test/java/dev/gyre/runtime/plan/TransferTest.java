package dev.gyre.runtime.plan;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.runtime.plan.Steps.add;
import static dev.gyre.runtime.plan.Steps.addScalar;
import static dev.gyre.runtime.plan.Steps.answer;
import static dev.gyre.runtime.plan.Steps.pause;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.Devices;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Chunked loops between the host and a device. */
class TransferTest {
    private static final long CHUNK = 100;

    private final Buffer<Long> in = Buffer.argument("in", LONG);
    private final Buffer<Long> out = Buffer.argument("out", LONG);
    private final Variable i = Variable.named("i");
    private final Scalar first = i.times(CHUNK);
    private final Scalar length = in.count().minus(first).min(CHUNK);
    private final Scalar chunks = in.count().ceilDiv(CHUNK);
    private final Buffer<Long> chunk = Buffer.staged("chunk", LONG, CHUNK).slice(Scalar.of(0), length);

    private Plan copying() {
        return Plan.of(Thunk.repeat(
                i,
                chunks,
                Thunk.sequence(
                        Thunk.dynamicSlice(in, first, chunk),
                        pause(2),
                        addScalar(chunk, i),
                        Thunk.dynamicUpdateSlice(out, first, chunk))));
    }

    private static long[] expected(long[] values) {
        return IntStream.range(0, values.length)
                .mapToLong(k -> values[k] + k / CHUNK)
                .toArray();
    }

    @OnEveryDevice
    void theLastChunkRunsAtItsOwnLength(Device device) {
        Plan plan = copying();
        for (int count : new int[] {0, 99, 100, 101, 201, 1234}) {
            long[] values = new SplittableRandom(count).longs(count).toArray();
            assertThat(answer(plan, device, Arguments.none().with(in, Span.of(values)), out, count))
                    .isEqualTo(expected(values));
        }
    }

    @OnEveryDevice
    void aSlicedPlanGivesWhatItsCopyingTwinGivesOnTwoDevicesAtOnce(Device device) {
        long[] values = new SplittableRandom(7).longs(950).toArray();
        Buffer<Long> whole = Buffer.temporary("whole", LONG, values.length);
        Plan sliced = Plan.of(
                Thunk.copy(in, whole),
                Thunk.repeat(i, chunks, Thunk.sequence(pause(2), addScalar(whole.slice(first, length), i))),
                Thunk.copy(whole, out));
        try (Device second = Devices.open(device.name())) {
            long[][] answers = new long[4][values.length];
            List<Plan> twins = List.of(sliced, copying());
            IntStream.range(0, 4)
                    .mapToObj(k -> twins.get(k % 2)
                            .start(
                                    k < 2 ? device : second,
                                    Arguments.none().with(in, Span.of(values)).with(out, Span.of(answers[k]))))
                    .toList()
                    .forEach(Execution::await);
            assertThat(Arrays.asList(answers))
                    .allSatisfy(answer -> assertThat(answer).isEqualTo(expected(values)));
        }
    }

    @OnEveryDevice
    void aChunkMayReadWhatTheOneBeforeWroteToTheHost(Device device) {
        Buffer<Long> cell = Buffer.staged("cell", LONG, 1);
        Plan doubling = Plan.of(Thunk.repeat(
                i,
                Scalar.of(7),
                Thunk.sequence(
                        Thunk.dynamicSlice(in, i, cell),
                        pause(2),
                        add(cell, cell),
                        Thunk.dynamicUpdateSlice(out, i.plus(1), cell))));
        long[] values = {1, 0, 0, 0, 0, 0, 0, 0};
        doubling.run(device, Arguments.none().with(in, Span.of(values)).with(out, Span.of(values)));
        assertThat(values).containsExactly(1, 2, 4, 8, 16, 32, 64, 128);
    }

    @OnEveryDevice
    void producersAndConsumersSeeTheirOwnIteration(Device device) {
        Buffer<Long> cell = Buffer.staged("cell", LONG, 1);
        List<Long> seen = new ArrayList<>();
        Plan.of(Thunk.repeat(
                        i,
                        Scalar.of(5),
                        Thunk.sequence(
                                Thunk.upload(cell, (f, bytes) -> bytes.set(JAVA_LONG, 0, 10 * f.value(i))),
                                pause(2),
                                add(cell, cell),
                                Thunk.download(cell, (f, bytes) -> seen.add(bytes.get(JAVA_LONG, 0) + f.value(i))))))
                .run(device, Arguments.none());
        assertThat(seen).containsExactly(0L, 21L, 42L, 63L, 84L);
    }

    @Test
    @Timeout(60)
    void theNextChunkArrivesWhileThisOneComputes() {
        // The first kernel ends only when it sees the second chunk in the buffer's other copy.
        Buffer<Long> cell = Buffer.staged("cell", LONG, 1);
        CompletableFuture<Span<Long>> second = new CompletableFuture<>();
        Thunk compute = Thunk.kernel("watch", List.of(cell), f -> {
            if (f.value(i) == 1) {
                second.complete(f.span(cell));
                return;
            }
            ((HostStream) f.stream()).launch("watch", List.of(), _ -> {
                MemorySegment other =
                        second.orTimeout(30, TimeUnit.SECONDS).join().segment();
                long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
                while ((long) JAVA_LONG.varHandle().getVolatile(other, 0L) != 22) {
                    assertThat(System.nanoTime() - deadline)
                            .as("the upload waited for the kernel")
                            .isNegative();
                    LockSupport.parkNanos(100_000);
                }
            });
        });
        try (Device device = HostDevice.open()) {
            Plan.of(Thunk.repeat(i, Scalar.of(2), Thunk.sequence(Thunk.dynamicSlice(in, i, cell), compute)))
                    .run(device, Arguments.none().with(in, Span.of(new long[] {11, 22})));
        }
    }
}
