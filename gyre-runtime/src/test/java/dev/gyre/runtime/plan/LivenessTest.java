package dev.gyre.runtime.plan;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.runtime.plan.Steps.add;
import static dev.gyre.runtime.plan.Steps.answer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LivenessTest {
    private static final int COUNT = 32;
    private static final long BYTES = COUNT * Long.BYTES;

    private final Variable i = Variable.named("i");

    private static Buffer<Long> temporary() {
        return Buffer.temporary("t", LONG, COUNT);
    }

    private static Thunk chain(int length) {
        List<Buffer<Long>> links =
                IntStream.range(0, length).mapToObj(_ -> temporary()).toList();
        return Thunk.sequence(IntStream.range(0, length)
                .mapToObj(k -> k == 0 ? Thunk.fill(links.get(0), 1L) : Thunk.copy(links.get(k - 1), links.get(k)))
                .toList());
    }

    @Test
    void temporariesShareMemoryInSequencesLoopsAndBranches() {
        assertThat(Plan.of(chain(10)).peakBytes()).isEqualTo(2 * BYTES);
        assertThat(Plan.of(Thunk.repeat(i, Scalar.of(3), chain(10))).peakBytes())
                .isEqualTo(2 * BYTES);
        assertThat(Plan.of(Thunk.conditional(i, chain(5), chain(5))).peakBytes())
                .isEqualTo(2 * BYTES);
        assertThat(Plan.of(chain(3), Thunk.fill(Buffer.staged("s", LONG, COUNT), 0L))
                        .peakBytes())
                .isEqualTo(4 * BYTES);
    }

    @Test
    void aValueThatALoopCarriesIsKept() {
        Buffer<Long> carried = temporary();
        Buffer<Long> out = Buffer.argument("out", LONG);
        Plan plan = Plan.of(Thunk.repeat(
                i,
                Scalar.of(4),
                Thunk.sequence(
                        Thunk.conditional(i, add(carried, carried), Thunk.fill(carried, 3L)),
                        Thunk.copy(carried, out),
                        chain(2))));
        try (Device device = HostDevice.open(DeviceOptions.defaults().withTracking(false))) {
            assertThat(answer(plan, device, Arguments.none(), out, COUNT)).containsOnly(24);
            assertThat(device.memory().statistics().peakInUse())
                    .isEqualTo(plan.peakBytes())
                    .isEqualTo(3 * BYTES);
        }
    }

    /** The twin keeps every buffer in memory of its own, as an argument. */
    @Test
    void randomPlansGiveWhatTheyGiveWithNoSharing() {
        try (Device device = HostDevice.open()) {
            long shared = 0;
            for (int seed = 0; seed < 300; seed++) {
                RandomPlan packed = new RandomPlan(seed, true);
                RandomPlan apart = new RandomPlan(seed, false);
                assertThat(packed.answer(device)).as("seed %d", seed).isEqualTo(apart.answer(device));
                shared += packed.made * BYTES - packed.plan.peakBytes();
            }
            assertThat(shared).isGreaterThan(300 * BYTES);
        }
    }

    private static final class RandomPlan {
        final SplittableRandom random;
        final boolean temporaries;
        final Buffer<Long> out = Buffer.argument("out", LONG);
        final Plan plan;
        Arguments arguments = Arguments.none();
        int made;

        RandomPlan(long seed, boolean temporaries) {
            random = new SplittableRandom(seed);
            this.temporaries = temporaries;
            plan = Plan.of(block(List.of(), Scalar.of(0), 3));
        }

        long[] answer(Device device) {
            return Steps.answer(plan, device, arguments, out, COUNT);
        }

        private Buffer<Long> fresh() {
            made++;
            if (temporaries) {
                return temporary();
            }
            Buffer<Long> buffer = Buffer.argument("t", LONG);
            arguments = arguments.with(buffer, Span.of(new long[COUNT]));
            return buffer;
        }

        /** Steps that read only buffers that are certain to have been written. */
        private Thunk block(List<Buffer<Long>> outer, Scalar index, int depth) {
            List<Buffer<Long>> defined = new ArrayList<>(outer);
            List<Thunk> steps = new ArrayList<>();
            for (int step = 0; step < 6; step++) {
                int kind = defined.isEmpty() ? 0 : random.nextInt(depth > 0 ? 7 : 5);
                Supplier<Buffer<Long>> any = () -> defined.get(random.nextInt(defined.size()));
                Variable k = Variable.named("k");
                steps.add(
                        switch (kind) {
                            case 0 -> {
                                defined.add(fresh());
                                yield Thunk.fill(defined.getLast(), random.nextLong());
                            }
                            case 1 -> {
                                // Set in the loop's first iteration only, and carried through the others.
                                defined.add(fresh());
                                yield Thunk.conditional(
                                        index, Thunk.sequence(), Thunk.fill(defined.getLast(), random.nextLong()));
                            }
                            case 2 -> add(any.get(), any.get());
                            case 3, 4 -> add(out, any.get());
                            case 5 -> Thunk.repeat(k, Scalar.of(random.nextInt(3)), block(defined, k, depth - 1));
                            default ->
                                Thunk.conditional(
                                        index,
                                        block(defined, Scalar.of(0), depth - 1),
                                        block(defined, Scalar.of(0), depth - 1));
                        });
            }
            return Thunk.sequence(steps);
        }
    }
}
