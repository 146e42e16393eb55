package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks that stand between a caller and raw addresses, and the edges of batches. */
class LimitsTest {
    private static final TestKeys KEYS = TestKeys.toy();

    @ParameterizedTest
    @CsvSource({"1, 1", "1, 16", "1, 17", "3, 2", "3, 49"})
    void everyRowIsInOneBatch(int threads, int rows) {
        int[] values = IntStream.range(0, 2 * rows + 1).map(i -> i % 16).toArray();
        try (Rig rig = new Rig(threads, device -> CpuKernels.withLanes(device, 1))) {
            long[] blocks = rig.run(KEYS, KEYS.encrypt(1, values), Layer.of(Gate.lookup(rows, 0, Rig.SHUFFLE, rows)));
            for (int row = 0; row < rows; row++) values[rows + row] = Rig.SHUFFLE.get(values[row]);
            assertThat(KEYS.decrypt(blocks)).isEqualTo(values);
        }
    }

    @Test
    void refusesSpansOfTheWrongSize() {
        try (Rig rig = Rig.withLanes(1)) {
            Span<Long> blocks = rig.scratch.allocate(ElementType.LONG, 2 * BLOCK_WORDS);
            Span<Integer> one = rig.scratch.allocate(ElementType.INT, 17);
            assertThatIllegalArgumentException()
                    .isThrownBy(() ->
                            rig.kernels.keyswitch(rig.stream, KEYS.evaluation().keyswitch(), blocks, one))
                    .withMessageContaining("not equally many");
            assertThatIndexOutOfBoundsException()
                    .isThrownBy(() -> rig.kernels.run(
                            rig.stream, KEYS.evaluation(), blocks, Layer.of(Gate.lookup(1, 0, Rig.SHUFFLE, 2))));
        }
    }

    @Test
    void refusesAStreamOfAnotherDevice() {
        try (Rig rig = Rig.withLanes(1);
                Rig other = Rig.withLanes(1)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> rig.kernels.hold(other.stream, KEYS.evaluation()))
                    .withMessageContaining("another device");
        }
    }

    @ParameterizedTest
    @CsvSource({"1024, 1, 1, N = 2048", "2048, 2, 1, one level", "2048, 1, 2, groups of 1 or 4"})
    void refusesKeysOfOtherShapes(int size, int levels, int group, String message) {
        GlweShape shape = new GlweShape(1, size);
        Decomposition decomposition = new Decomposition(20, levels);
        long[] bodies = new long[(int) BootstrapKey.rowCount(2, shape, decomposition, group) * size];
        SeededRows rows = new SeededRows(shape, TestKeys.random(1).maskSeed(), bodies);
        try (Rig rig = Rig.withLanes(1)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(
                            () -> rig.rotate(new BootstrapKey(2, decomposition, group, rows), new int[3], Rig.SHUFFLE))
                    .withMessageContaining(message);
        }
    }

    @Test
    void theVectorCoreTakesOnlyLiveNativeKeysOfTheRightSize() {
        Layout layout = new Layout(2);
        VectorCore core = new VectorCore(layout);
        int bytes = (int) FourierKey.bytes(1, 1);
        MemorySegment freed;
        try (Arena arena = Arena.ofConfined()) {
            freed = arena.allocate(bytes);
        }
        MemorySegment heap = MemorySegment.ofArray(new byte[bytes]);
        for (MemorySegment data : Arrays.asList(freed, heap, Arena.ofAuto().allocate(bytes - 1))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> core.rotate(
                            new FourierKey(data, layout, 1, 1, new Digits(23)), new int[1][2], new double[1][4096], 1));
        }
    }
}
