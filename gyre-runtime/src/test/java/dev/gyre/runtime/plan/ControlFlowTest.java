package dev.gyre.runtime.plan;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.runtime.plan.Steps.add;
import static dev.gyre.runtime.plan.Steps.addScalar;
import static dev.gyre.runtime.plan.Steps.answer;
import static dev.gyre.runtime.plan.Steps.less;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.TestKernels;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;

class ControlFlowTest {
    private final Buffer<Long> out = Buffer.argument("out", LONG);
    private final Buffer<Long> sum = Buffer.temporary("sum", LONG, 1);
    private final Variable i = Variable.named("i");
    private final Variable n = Variable.named("n");

    private Plan summing(Thunk... steps) {
        return Plan.of(Thunk.fill(sum, 0L), Thunk.sequence(steps), Thunk.copy(sum, out));
    }

    private long sum(Plan plan, Device device, Arguments arguments) {
        return answer(plan, device, arguments, out, 1)[0];
    }

    @OnEveryDevice
    void loopsNestAndTakeTheirTripsFromParameters(Device device) {
        Variable j = Variable.named("j");
        Plan plan = summing(Thunk.repeat(
                i, n, Thunk.repeat(j, i, addScalar(sum, i.times(100).plus(j)))));
        assertThat(sum(plan, device, Arguments.none().with(n, 4))).isEqualTo(100 + 200 + 201 + 300 + 301 + 302);
        assertThat(sum(plan, device, Arguments.none().with(n, 0))).isZero();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> sum(plan, device, Arguments.none().with(n, -1)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> sum(plan, device, Arguments.none()))
                .withMessageContaining("'n'");
    }

    @OnEveryDevice
    void conditionalsBranchOnDeviceValues(Device device) {
        Buffer<Integer> small = Buffer.temporary("small", INT, 1);
        Plan plan = summing(
                addScalar(sum, n),
                less(small, sum, Scalar.of(1)),
                Thunk.conditional(
                        Scalar.readLong(sum),
                        List.of(Thunk.fill(sum, 10L), Thunk.fill(sum, 20L), Thunk.fill(sum, 30L))),
                Thunk.conditional(Scalar.readInt(small), addScalar(sum, Scalar.of(1)), addScalar(sum, Scalar.of(2))));
        assertThat(LongStream.range(0, 3)
                        .map(k -> sum(plan, device, Arguments.none().with(n, k))))
                .containsExactly(11L, 22L, 32L);
        assertThatThrownBy(() -> sum(plan, device, Arguments.none().with(n, 3)))
                .isInstanceOf(IndexOutOfBoundsException.class)
                .hasMessageContaining("no branch 3");
    }

    @OnEveryDevice
    void aThousandThreadsShareOneLoop(Device device) throws Exception {
        countInParallel(device, 25);
    }

    @Tag("full")
    @OnEveryDevice
    void aThousandThreadsShareOneLoopInStepsOfOne(Device device) throws Exception {
        countInParallel(device, 1);
    }

    /** Thread t counts to t, by {@code step} from t modulo that. All are inside their loops at once. */
    private void countInParallel(Device device, int step) throws Exception {
        int threads = 1000;
        CountDownLatch allInside = new CountDownLatch(threads);
        Buffer<Integer> more = Buffer.temporary("more", INT, 1);
        Thunk meet = Thunk.kernel("meet", List.of(), f -> {
            f.value(Scalar.readInt(more));
            allInside.countDown();
            assertThatCode(allInside::await).doesNotThrowAnyException();
        });
        Plan plan = summing(
                addScalar(sum, Scalar.computed(f -> f.value(n) % step)),
                Thunk.whileLoop(
                        i,
                        Thunk.sequence(less(more, sum, n), Thunk.conditional(i, Thunk.sequence(), meet)),
                        Scalar.readInt(more),
                        addScalar(sum, Scalar.of(step))));
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Long>> counts = IntStream.range(0, threads)
                    .mapToObj(t ->
                            pool.submit(() -> sum(plan, device, Arguments.none().with(n, t))))
                    .toList();
            for (int t = 0; t < threads; t++) {
                assertThat(counts.get(t).get()).isEqualTo(t);
            }
        }
    }

    @OnEveryDevice
    void loopStateBelongsToTheExecution(Device device) throws Exception {
        Buffer<Long> values = Buffer.argument("values", LONG);
        Buffer<Long> one = Buffer.temporary("one", LONG, 1);
        Plan plan = summing(
                Thunk.repeat(i, values.count(), Thunk.sequence(Thunk.dynamicSlice(values, i, one), add(sum, one))));
        Arguments arguments =
                Arguments.none().with(values, Span.of(LongStream.range(0, 16).toArray()));
        try (ExecutorService other = Executors.newSingleThreadExecutor()) {
            assertThat(other.submit(() -> sum(plan, device, arguments)).get()).isEqualTo(120);
            assertThat(other.submit(() -> sum(plan, device, arguments)).get()).isEqualTo(120);
        }
    }

    @OnEveryDevice
    void eachSliceHasItsOwnOffset(Device device) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Arguments arguments = Arguments.none();
            List<Buffer<Long>> slices = new ArrayList<>();
            for (int k = 0; k < 10; k++) {
                Buffer<Long> array = Buffer.argument("a" + k, LONG);
                Buffer<Long> offset = Buffer.argument("offset" + k, LONG);
                arguments = arguments
                        .with(
                                array,
                                scratch.upload(Span.of(LongStream.range(100L * k, 100L * k + 10)
                                        .toArray())))
                        .with(offset, scratch.upload(Span.of(new long[] {k})));
                slices.add(array.slice(Scalar.readLong(offset), Scalar.of(1)));
            }
            List<Buffer<Long>> all = new ArrayList<>(slices);
            all.add(sum);
            Thunk addAll = Thunk.kernel(
                    "add all",
                    all,
                    f -> slices.stream()
                            .map(f::span)
                            .toList()
                            .forEach(element -> TestKernels.add(f.stream(), f.span(sum), element)));
            long[] answer = new long[1];
            summing(addAll).run(stream, arguments.with(out, Span.of(answer)));
            assertThat(answer).containsExactly(4545);
        }
    }

    @OnEveryDevice
    void anOffsetOutOfRangeFailsUnlessClamped(Device device) {
        Buffer<Long> values = Buffer.argument("values", LONG);
        Arguments given = Arguments.none().with(values, Span.of(new long[] {5, 6, 7}));
        Plan strict = summing(Thunk.dynamicSlice(values, n, sum));
        Plan clamped = summing(Thunk.copy(values.clampedSlice(n, Scalar.of(1)), sum));
        for (long offset : new long[] {-1, 3, Long.MAX_VALUE, Long.MIN_VALUE}) {
            assertThatThrownBy(() -> sum(strict, device, given.with(n, offset)))
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessageContaining("'values'");
            assertThat(sum(clamped, device, given.with(n, offset))).isEqualTo(offset < 0 ? 5 : 7);
        }
        assertThat(device.memory().statistics().inUse()).isZero();
    }
}
