package dev.gyre.tfhe.kernel;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.TestDevices;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TestKeys;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whole layers on every implementation: the real kernels of each device, and the simulated ones. */
class LayerConformanceTest {
    private static final LookupTable SCRAMBLE = LookupTable.of(m -> (11 * m + 5) % 32 - 16);
    private static final LookupTable SQUARE = LookupTable.of(m -> m * m % 16);

    private static final int INPUTS = 60;
    private static final int BLOCKS = 200;

    /** Reads blocks below 60, of values up to 3. It leaves gaps among its outputs. */
    private static final Layer LAYER = Layer.of(
            // Strides, and a block for all rows.
            new Gate(
                    19,
                    List.of(new Term(4, 0, 3, 19), new Term(1, 59, 0, 19)),
                    0,
                    SCRAMBLE,
                    List.of(new Output(60, 2))),
            // Negative coefficients, a constant, and terms that are absent from some rows or from all.
            new Gate(
                    13,
                    List.of(new Term(-2, 1, 1, 13), new Term(2, 53, 1, 7), new Term(1, 9, 1, 0)),
                    6,
                    SQUARE,
                    List.of(new Output(61, 2))),
            // Four tables in one bootstrap, and one entry written twice.
            new Gate(
                    9,
                    List.of(new Term(1, 20, 1, 9)),
                    0,
                    SCRAMBLE,
                    List.of(
                            new Output(100, 5, 0),
                            new Output(101, 5, 4),
                            new Output(102, 5, 8),
                            new Output(103, 5, 12),
                            new Output(150, 1, 4))),
            // An output that is not the first entry's, alone; and no terms at all.
            new Gate(
                    1,
                    List.of(new Term(1, 5, 0, 1), new Term(1, 5, 0, 1)),
                    0,
                    SCRAMBLE,
                    List.of(new Output(160, 0, 9))),
            new Gate(2, List.of(), 15, SCRAMBLE, List.of(new Output(161, 1))),
            new Gate(0, List.of(new Term(1, 0, 1, 0)), 0, SQUARE, List.of(new Output(163, 1))),
            // Sums that are stored, not bootstrapped.
            new Gate(
                    8,
                    List.of(new Term(3, 2, 4, 8), new Term(-2, 40, 1, 5)),
                    -1,
                    null,
                    List.of(new Output(170, 2), new Output(171, 2))),
            new Gate(3, List.of(), 2, null, List.of(new Output(197, 1))));

    private static final int[] VALUES =
            new SplittableRandom(1).ints(BLOCKS, 0, 4).toArray();

    @OnEveryDevice
    void realKernelsRunEveryKindOfGate(Device device) {
        Rig.forEach(device, rig -> {
            for (TestKeys keys :
                    List.of(TestKeys.toy(), TestKeys.toyMultiBit(), TestKeys.real(), TestKeys.realMultiBit())) {
                long[] before = keys.encrypt(1, VALUES);
                long[] after = run(rig, keys, before, LAYER);
                assertThat(keys.decrypt(after)).as("%s", keys).isEqualTo(expectedValues());
                assertThat(Arrays.mismatch(before, after)).isGreaterThanOrEqualTo(INPUTS * BLOCK_WORDS);
            }
        });
    }

    @Test
    void simulatedKernelsRunEveryKindOfGate() {
        long[] before = Arrays.stream(VALUES)
                .boxed()
                .flatMapToLong(v -> LongStream.of(1, Encoding.encode(v)))
                .toArray();
        try (Device device = HostDevice.open();
                Stream stream = device.stream()) {
            long[] after = Rig.run(new SimulatedKernels(1), stream, before, LAYER);
            assertThat(IntStream.range(0, BLOCKS)
                            .map(i -> Encoding.decode(after[2 * i + 1]))
                            .toArray())
                    .isEqualTo(expectedValues());
        }
    }

    /** Each layer reads blocks 0 and 1, which hold 3 and a bootstrap's noise. */
    static List<Arguments> unsoundLayers() {
        List<Output> out = List.of(new Output(2, 1));
        Term first = new Term(1, 0, 0, 1);
        return List.of(
                arguments("overflows its table at 16", Layer.of(new Gate(1, List.of(first), 13, SQUARE, out))),
                arguments("overflows its table at -1", Layer.of(new Gate(1, List.of(first), -4, SQUARE, out))),
                arguments(
                        "overflows its table at 16",
                        Layer.of(new Gate(1, List.of(first), 1, SQUARE, List.of(new Output(2, 1, 12))))),
                arguments("a sum overflows to 16", Layer.of(new Gate(1, List.of(first), 13, null, out))),
                arguments(
                        "noise of a sum is 6",
                        Layer.of(new Gate(1, List.of(new Term(3, 0, 0, 1), new Term(-3, 1, 0, 1)), 0, SQUARE, out))),
                arguments("writes twice", Layer.of(Gate.lookup(1, 0, SQUARE, 2), Gate.lookup(1, 1, SQUARE, 2))),
                arguments(
                        "both reads and writes", Layer.of(Gate.lookup(1, 0, SQUARE, 1), Gate.lookup(1, 1, SQUARE, 2))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("unsoundLayers")
    void simulatedKernelsFailOnWhatEncryptionWouldGetWrong(String fault, Layer layer) {
        long[] blocks = {1, Encoding.encode(3), 1, Encoding.encode(3), 0, 0};
        try (Device device = HostDevice.open();
                Stream stream = device.stream()) {
            assertThatThrownBy(() -> Rig.run(new SimulatedKernels(1), stream, blocks, layer))
                    .hasMessageContainingAll("unsound circuit", fault);
        }
    }

    /** What a gate means, on clear values. */
    private static int[] expectedValues() {
        int[] values = VALUES.clone();
        for (Gate gate : LAYER.gates()) {
            LookupTable table = gate.table();
            for (int row = 0; row < gate.rows(); row++) {
                int sum = gate.constant();
                for (Term term : gate.terms()) {
                    sum += row < term.rows() ? term.coefficient() * VALUES[(int) term.block(row)] : 0;
                }
                for (Output output : gate.outputs()) {
                    values[(int) output.block(row)] = (table == null ? sum : table.get(sum + output.offset())) & 31;
                }
            }
        }
        return values;
    }

    @OnEveryDevice
    void sumsAreExactInEveryWord(Device device) {
        long[] before = new SplittableRandom(2).longs(8L * BLOCK_WORDS).toArray();
        Gate gate =
                new Gate(2, List.of(new Term(3, 0, 2, 2), new Term(-2, 1, 0, 1)), 5, null, List.of(new Output(4, 2)));
        long[] expected = before.clone();
        for (int i = 0; i < BLOCK_WORDS; i++) {
            long constant = i == BLOCK_WORDS - 1 ? Encoding.encode(5) : 0;
            expected[4 * BLOCK_WORDS + i] = 3 * before[i] - 2 * before[BLOCK_WORDS + i] + constant;
            expected[6 * BLOCK_WORDS + i] = 3 * before[2 * BLOCK_WORDS + i] + constant;
        }
        try (Rig rig = Rig.on(device)) {
            assertThat(Arrays.mismatch(run(rig, TestKeys.toy(), before, Layer.of(gate)), expected))
                    .isEqualTo(-1);
            assertThat(Arrays.mismatch(run(rig, TestKeys.toy(), before, Layer.of()), before))
                    .isEqualTo(-1);
        }
    }

    @OnEveryDevice
    void twoOwnersShareTheKernelsAndThePaddingBitNegates(Device device) {
        int[] values = IntStream.range(0, 64).map(i -> i % 32).toArray();
        int[] expected = IntStream.range(0, 32)
                .map(m -> (m < 16 ? SCRAMBLE.get(m) : -SCRAMBLE.get(m - 16)) & 31)
                .toArray();
        TestKeys other = TestKeys.generate(TestKeys.TOY, 7);
        try (Rig rig = Rig.on(device)) {
            for (TestKeys keys : List.of(TestKeys.toy(), other, TestKeys.toy())) {
                long[] after = run(rig, keys, keys.encrypt(3, values), Layer.of(Gate.lookup(32, 0, SCRAMBLE, 32)));
                assertThat(keys.decrypt(after)).endsWith(expected);
            }
        }
    }

    @OnEveryDevice
    void sizesThatDoNotFitAreRefusedBeforeAnyWork(Device device) {
        TestKeys keys = TestKeys.toy();
        try (Rig rig = Rig.on(device);
                Scratch scratch = rig.stream().scratch()) {
            Kernels kernels = rig.kernels();
            Stream stream = rig.stream();
            Span<Long> two = scratch.allocate(ElementType.LONG, 2L * BLOCK_WORDS);
            Span<Long> threeBodies = scratch.allocate(ElementType.LONG, 3);
            Span<Integer> one = scratch.allocate(ElementType.INT, 17);
            Span<Integer> three = scratch.allocate(ElementType.INT, 3 * 17);
            List<Runnable> calls = List.of(
                    () -> kernels.run(stream, keys.evaluation(), two, Layer.of(Gate.lookup(1, 0, SQUARE, 2))),
                    () -> kernels.run(stream, keys.evaluation(), two, Layer.of(Gate.lookup(1, 1L << 40, SQUARE, 0))),
                    () -> kernels.expand(stream, TestKeys.random(1).maskSeed(), 0, threeBodies, two),
                    () -> kernels.keyswitch(stream, keys.evaluation().keyswitch(), two, one),
                    () -> kernels.rotate(stream, keys.evaluation().bootstrap(), three, SQUARE, two));
            for (Runnable call : calls) {
                assertThatThrownBy(call::run)
                        .isInstanceOfAny(IllegalArgumentException.class, IndexOutOfBoundsException.class);
            }
            stream.synchronize();
        }
    }

    @Test
    @Tag("gpu")
    void aGpuBootstrapsPastTheLimitOfAGridDimension() {
        TestKeys keys = TestKeys.toy();
        try (Device device = TestDevices.gpu();
                Rig rig = Rig.on(device)) {
            for (int count = 65_535; count <= 65_537; count++) {
                byte[] values = new byte[count];
                byte[] expected = new byte[count];
                SplittableRandom random = new SplittableRandom(count);
                for (int i = 0; i < count; i++) {
                    values[i] = (byte) random.nextInt(16);
                    expected[i] = (byte) (SCRAMBLE.get(values[i]) & 31);
                }
                assertThat(Arrays.mismatch(scramble(rig, keys, values), expected))
                        .as("%d blocks", count)
                        .isEqualTo(-1);
            }
        }
    }

    private static byte[] scramble(Rig rig, TestKeys keys, byte[] values) {
        SeededRows seeded = keys.secret().encrypt(values, TestKeys.random(values.length));
        long words = (long) values.length * BLOCK_WORDS;
        try (Scratch scratch = rig.stream().scratch()) {
            Span<Long> bodies = scratch.upload(Span.of(seeded.bodies().toArray(ValueLayout.JAVA_LONG)));
            Span<Long> blocks = scratch.allocate(ElementType.LONG, 2 * words);
            rig.kernels().expand(rig.stream(), seeded.seed(), 0, bodies, blocks.slice(0, words));
            Layer layer = Layer.of(Gate.lookup(values.length, 0, SCRAMBLE, values.length));
            rig.kernels().run(rig.stream(), keys.evaluation(), blocks, layer);
            byte[] results = new byte[values.length];
            for (int first = 0; first < results.length; first += 1024) {
                int count = Math.min(1024, results.length - first);
                long[] part = rig.stream()
                        .readLongs(blocks.slice(words + (long) first * BLOCK_WORDS, (long) count * BLOCK_WORDS));
                System.arraycopy(keys.secret().decrypt(MemorySegment.ofArray(part)), 0, results, first, count);
            }
            return results;
        }
    }

    private static long[] run(Rig rig, TestKeys keys, long[] blocks, Layer layer) {
        return Rig.run(
                new Evaluator.Real(rig.kernels(), keys.evaluation().parameters(), keys::evaluation),
                rig.stream(),
                blocks,
                layer);
    }
}
