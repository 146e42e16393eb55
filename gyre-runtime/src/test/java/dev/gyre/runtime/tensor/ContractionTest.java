package dev.gyre.runtime.tensor;

import static dev.gyre.runtime.ElementType.COMPLEX;
import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.FLOAT;
import static dev.gyre.runtime.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.TestDevices;
import dev.gyre.runtime.plan.Arguments;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Plan;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ContractionTest {
    /** Runs a check with cuBLAS, where a GPU has it, and without. */
    private static void withAndWithoutCublas(Device device, Runnable check) {
        check.run();
        if (device instanceof CudaDevice && Cublas.find().isPresent()) {
            String before = System.setProperty("gyre.cublas", "off");
            try {
                check.run();
            } finally {
                System.getProperties().compute("gyre.cublas", (_, _) -> before);
            }
        }
    }

    /** The example of docs/runtime.md. */
    @OnEveryDevice
    void aBatchOfProductsIsSummedOverTwoIndices(Device device) {
        Contraction product =
                Contraction.of("rbmk,rbkn->bmn", Shape.of(2, 2, 1, 2), Shape.of(2, 2, 2, 1), Shape.of(2, 1, 1));
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Double> a = scratch.upload(Span.of(new double[] {1, 2, 3, 4, 5, 6, 7, 8}));
            Span<Double> b = scratch.upload(Span.of(new double[] {1, 1, 1, 1, 10, 10, 10, 10}));
            Span<Double> c = scratch.allocate(DOUBLE, 2);
            product.enqueue(stream, 1.0, a, b, 0.0, c);
            double[] sums = stream.readDoubles(c); // {113, 157}
            assertThat(sums).containsExactly(113, 157);
        }
    }

    @OnEveryDevice
    void randomLabelsAndStridesGiveWhatAPlainLoopGives(Device device) {
        try (Stream stream = device.stream()) {
            withAndWithoutCublas(
                    device,
                    () -> LongStream.range(0, 400)
                            .forEach(seed -> RandomCase.of(seed).check(stream)));
        }
        assertThat(device.memory().statistics().inUse()).isZero();
    }

    @OnEveryDevice
    void productsLargerThanOneTileInEveryDirection(Device device) {
        SplittableRandom random = new SplittableRandom(5);
        try (Stream stream = device.stream()) {
            withAndWithoutCublas(device, () -> {
                for (ElementType<?> type : List.of(LONG, FLOAT, DOUBLE, COMPLEX)) {
                    new RandomCase<>(random, type, List.of("ac", "cb", "ab"), 401, 531, 3).check(stream);
                    new RandomCase<>(random, type, List.of("dca", "bdc", "ab"), 31, 37, 211, 2).check(stream);
                }
            });
        }
    }

    @OnEveryDevice
    void blocksThatFitASmallDeviceGiveTheSame(Device device) {
        long blocks = LongStream.range(1000, 1060)
                .map(seed -> RandomCase.of(seed).checkBlocked(device, 16 << 10))
                .sum();
        assertThat(blocks).isGreaterThan(200);
        assertThat(new RandomCase<>(new SplittableRandom(1), LONG, List.of("ac", "cb", "ab"), 13, 11, 12)
                        .checkBlocked(device, 1280))
                .isGreaterThan(8);
    }

    @OnEveryDevice
    void aZeroFactorKeepsItsTensorFromBeingRead(Device device) {
        Buffer<Double> in = Buffer.argument("in", DOUBLE);
        Buffer<Double> out = Buffer.argument("out", DOUBLE);
        Contraction dot = Contraction.of("k,k->", Shape.of(2), Shape.of(2), Shape.of());
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Double> result = scratch.upload(Span.of(new double[] {Double.NaN}));
            Plan.of(dot.thunk(2.0, in, in, 0.0, out))
                    .run(
                            stream,
                            Arguments.none()
                                    .with(in, scratch.upload(Span.of(new double[] {3, 4})))
                                    .with(out, result));
            Span<Double> invalid = scratch.upload(Span.of(new double[] {Double.NaN, 1}));
            dot.enqueue(stream, 0.0, invalid, invalid, 3.0, result);
            assertThat(stream.readDoubles(result)).containsExactly(150);
        }
    }

    private static Contraction twoStepsPastFourBillion() {
        return Contraction.of(
                "rbmk,rbkn->bmn", Shape.of(2, 256, 1, 4096), Shape.of(2, 256, 4096, 4096), Shape.of(256, 1, 4096));
    }

    @Test
    void theSecondReductionStepStartsAtTwoToThe32() {
        Axes summed = twoStepsPastFourBillion().nest.k();
        assertThat(summed.offset(4096, Axis::b)).isEqualTo(4_294_967_296L);
        long[] offsets = new long[3];
        summed.offsets(4095, 3, Axis::b, offsets);
        assertThat(offsets).containsExactly(4095L * 4096, 4_294_967_296L, 4_294_967_296L + 4096);
    }

    @Test
    @Tag("gpu")
    @Tag("full")
    void aGpuReadsPastTwoToThe32() {
        try (CudaDevice device = TestDevices.gpu();
                Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            assumeTrue(device.memory().limit() > 34L << 30, "the tensor takes 32 GiB");
            Span<Float> a = scratch.allocate(FLOAT, 2 * 256 * 4096);
            Span<Float> b = scratch.allocate(FLOAT, 1L << 33);
            Span<Float> c = scratch.allocate(FLOAT, 256 * 4096);
            stream.fill(a, 1f);
            stream.fill(b.slice(0, 1L << 32), 1f);
            stream.fill(b.slice(1L << 32, 1L << 32), 2f);
            stream.fill(b.slice((1L << 33) - 1, 1), 9f);
            withAndWithoutCublas(device, () -> {
                float[] expected = new float[256 * 4096];
                Arrays.fill(expected, 3 * 4096);
                expected[expected.length - 1] += 7;
                float[] actual = new float[expected.length];
                stream.zero(c);
                twoStepsPastFourBillion().enqueue(stream, 1f, a, b, 0f, c);
                stream.download(c, Span.of(actual));
                assertThat(Arrays.mismatch(actual, expected)).isEqualTo(-1);
            });
        }
    }

    @Test
    void wrongLabelsAndShapesAreNamed() {
        Shape square = Shape.of(2, 2);
        Map.of(
                        "mk,kn", "is not a contraction",
                        "mk,kn->mm", "'m' twice",
                        "mk,kn->mx", "'x' is in neither",
                        "mkj,kn->mn", "A has 3 labels and 2 dimensions")
                .forEach((labels, message) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> Contraction.of(labels, square, square, square))
                        .withMessageContaining(message));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Contraction.of("mk,kn->mn", square, Shape.of(3, 2), square))
                .withMessageContaining("'k' has extent 3 in B");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Contraction.of(
                        "mk,kn->mn", square, square, Shape.strided(0, new long[] {2, 2}, new long[] {1, 1})))
                .withMessageContaining("share memory");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Contraction.of("j,k->", Shape.of(1L << 40), Shape.of(1L << 40), Shape.of()))
                .withMessageContaining("2^62");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Shape.of(1L << 32, 1L << 32))
                .withMessageContaining("overflows");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Shape.strided(0, new long[] {2}, new long[] {-1}))
                .withMessageContaining("before the start");
    }

    @Test
    void wrongSpansAreRefusedBeforeAnyWork() {
        Contraction product = Contraction.of("mk,kn->mn", Shape.of(2, 2), Shape.of(2, 2), Shape.of(2, 2));
        Span<Double> four = Span.of(new double[4]);
        Span<Double> result = Span.of(new double[4]);
        try (Device device = HostDevice.open();
                Stream stream = device.stream()) {
            assertThatThrownBy(() -> product.enqueue(stream, 1.0, four, Span.of(new double[3]), 0.0, result))
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessageContaining("needs 4 elements");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> product.enqueue(stream, 1.0, four, Span.of(new long[4]), 0.0, result))
                    .withMessageContaining("double with long");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> product.enqueue(stream, 1.0, four, result, 0.0, result))
                    .withMessageContaining("overlaps");
        }
    }
}
