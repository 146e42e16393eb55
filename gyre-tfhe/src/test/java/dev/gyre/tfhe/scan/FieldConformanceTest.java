package dev.gyre.tfhe.scan;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.ring.Ring.N;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Evaluator;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Fields of totals become the right blocks, with every coefficient's noise at the margin. */
class FieldConformanceTest {
    private static final TestKeys KEYS = TestKeys.real();
    private static final ScanSecret SECRET = ScanSecret.generate(TestKeys.random(2));
    private static final ScanKey KEY = SECRET.scanKey(KEYS.secret(), TestKeys.random(3));

    /** The first field has nothing below its guard bits but the last field, which wraps round. */
    private static final int[] OFFSETS = {4, 17, N - 9}, WIDTHS = {9, 2, 9};

    private final Random random = new Random(1);

    @OnEveryDevice
    void fieldsAreReadWithNoiseAtTheMargin(Device device) {
        double margin = FieldKernels.MARGIN - 6 * Math.sqrt(FieldKernels.ADDED_VARIANCE);
        Trial trial = trial(device instanceof CudaDevice ? 600 : 4, margin);
        assertThat(read(device, trial.columns())).containsExactlyElementsOf(trial.blocks());
    }

    @OnEveryDevice
    void moreNoiseMisreadsThem(Device device) {
        Trial trial = trial(2, FieldKernels.MARGIN + 0.03);
        assertThat(read(device, trial.columns())).isNotEqualTo(trial.blocks());
    }

    @Test
    void theSimulatedKernelsFailOnAnOverflowIntoTheGuardBits() {
        int[] words = new int[Total.WORDS];
        System.arraycopy(IntegerEncoding.encode(BigInteger.valueOf(1 << 6)), 0, words, N, N);
        var column = new FieldColumn(2, List.of(new FieldColumn.Place(Total.of(words, 0), 10)));
        try (HostDevice host = HostDevice.open();
                Stream stream = host.stream()) {
            assertThatThrownBy(() -> new SimulatedFieldKernels().read(stream, List.of(column), Span.of(new long[2])))
                    .hasMessageContaining("overflow into the bits below the field at bit 10");
        }
    }

    private record Trial(List<FieldColumn> columns, List<Integer> blocks) {}

    /** Two totals of all ones come first, one with its noise up and one with it down. */
    private Trial trial(int count, double noise) {
        List<BigInteger> integers = new ArrayList<>();
        List<Total> totals = new ArrayList<>();
        for (int row = 0; row < count; row++) {
            BigInteger integer = BigInteger.ZERO;
            for (int field = 0; field < OFFSETS.length; field++) {
                int most = (1 << WIDTHS[field]) - 1, value = row < 2 ? most : random.nextInt(most + 1);
                integer = integer.or(BigInteger.valueOf(value).shiftLeft(OFFSETS[field]));
            }
            integers.add(integer);
            totals.add(encrypt(integer, row % 2 == 0 ? noise : -noise));
        }
        Trial trial = new Trial(new ArrayList<>(), new ArrayList<>());
        for (int field = 0; field < OFFSETS.length; field++) {
            int offset = OFFSETS[field], width = WIDTHS[field];
            trial.columns()
                    .add(new FieldColumn(
                            width,
                            totals.stream()
                                    .map(total -> new FieldColumn.Place(total, offset))
                                    .toList()));
            for (BigInteger integer : integers) {
                int value = integer.shiftRight(offset).intValue() & ((1 << width) - 1);
                for (int bit = 0; bit < width; bit += 2) trial.blocks().add(value >> bit & 3);
            }
        }
        return trial;
    }

    private Total encrypt(BigInteger integer, double noise) {
        int[] words = new int[Total.WORDS];
        for (int j = 0; j < N; j++) words[j] = random.nextInt();
        int[] ofMask = SECRET.phase(Total.of(words, 0)), phase = IntegerEncoding.encode(integer);
        for (int j = 0; j < N; j++) words[N + j] = phase[j] - ofMask[j] + (int) (noise * 0x1p32);
        return Total.of(words, 0);
    }

    private static List<Integer> read(Device device, List<FieldColumn> columns) {
        Backend backend = Backend.of(device);
        Evaluator evaluator = backend.evaluator(KEYS.parameters(), KEYS::evaluation);
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            long count = columns.stream().mapToLong(FieldColumn::allBlocks).sum();
            Span<Long> blocks = scratch.allocate(LONG, count * evaluator.blockWords());
            backend.fields(evaluator, () -> KEY).read(stream, columns, blocks);
            return Arrays.stream(KEYS.decrypt(stream.readLongs(blocks))).boxed().toList();
        }
    }
}
