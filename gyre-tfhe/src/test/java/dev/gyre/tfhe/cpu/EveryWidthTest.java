package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.Reference;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The scalar path and each vector width against the exact reference. A width that the processor lacks is emulated. */
class EveryWidthTest {
    /** Four secret bits: enough for every kernel, and quick even when emulated. */
    private static final List<TestKeys> KEYS = List.of(tiny(Parameters.DEFAULT), tiny(Parameters.MULTI_BIT));

    private static TestKeys tiny(Parameters parameters) {
        return TestKeys.of(TestKeys.withDimension(parameters, "tiny-" + parameters.name(), 4));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void bootstrapsEveryValue(int lanes) {
        int[] values = IntStream.range(0, 32).map(i -> i % 16).toArray();
        try (Rig rig = Rig.withLanes(lanes)) {
            for (TestKeys keys : KEYS) {
                long[] blocks = rig.run(keys, keys.encrypt(1, values), Layer.of(Gate.lookup(16, 0, Rig.SHUFFLE, 16)));
                assertThat(keys.decrypt(blocks))
                        .containsExactly(IntStream.range(0, 32)
                                .map(i -> i < 16 ? i : Rig.SHUFFLE.get(i - 16))
                                .toArray());
            }
        }
    }

    /** The first step's digits are exact, so every word must match the reference but for the transform's rounding. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void oneStepMatchesTheReferenceWordForWord(int lanes) {
        // Rotations on both sides of the wrap-around and of a vector's edge, and then any.
        int[] powers = {1, 7, 9, 255, 1024, 2047, 2048, 2049, 4089, 4095};
        Random random = new Random(5);
        try (Rig rig = Rig.withLanes(lanes)) {
            for (TestKeys keys : KEYS) {
                BootstrapKey key = keys.evaluation().bootstrap();
                for (int power : powers) {
                    int[] words = random.ints(5).toArray();
                    if (key.groupSize() == 1) Arrays.fill(words, 0, 3, 0);
                    words[3] = power << 20;
                    long[] wide =
                            Arrays.stream(words).mapToLong(w -> (long) w << 32).toArray();
                    long[] table = Reference.table(2048, 16, Rig.SHUFFLE::get);
                    long[] exact = Reference.extract(Reference.blindRotate(key, wide, table), key.shape(), 0);
                    long[] fast = rig.rotate(key, words, Rig.SHUFFLE);
                    long worst = IntStream.range(0, BLOCK_WORDS)
                            .mapToLong(j -> Math.abs(fast[j] - exact[j]))
                            .reduce(0, (a, b) -> Long.compareUnsigned(a, b) > 0 ? a : b);
                    assertThat(worst).as("%s, power %d", keys, power).isBetween(0L, 1L << 46);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4, 8})
    void keyswitchesExactlyAsTheScalarPathDoes(int lanes) {
        long[] blocks = new Random(7).longs(3 * BLOCK_WORDS).toArray();
        try (Rig scalar = Rig.withLanes(1);
                Rig vector = Rig.withLanes(lanes)) {
            for (TestKeys keys : List.of(TestKeys.toy(), TestKeys.toyMultiBit())) {
                assertThat(vector.keyswitch(keys.evaluation().keyswitch(), blocks))
                        .isEqualTo(scalar.keyswitch(keys.evaluation().keyswitch(), blocks));
            }
        }
    }

    /** So a seeded sample of noise is the same on every machine with that width. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void aResultsBitsDependOnNeitherThreadsNorBatches(int lanes) {
        Layer layer = Layer.of(Gate.lookup(3, 0, Rig.SHUFFLE, 3));
        try (Rig together = new Rig(1, device -> CpuKernels.withLanes(device, lanes));
                Rig apart = new Rig(3, device -> CpuKernels.withLanes(device, lanes))) {
            for (TestKeys keys : KEYS) {
                long[] blocks = keys.encrypt(2, 3, 9, 14, 0, 0, 0);
                assertThat(apart.run(keys, blocks, layer)).isEqualTo(together.run(keys, blocks, layer));
            }
        }
    }

    /** This is how work runs until the JIT has compiled the vector kernels. */
    @ParameterizedTest
    @ValueSource(ints = {2, 4, 8})
    void theScalarPathReadsKeysInAVectorLayout(int lanes) {
        int[] words = new Random(9).ints(5).toArray();
        try (Rig scalar = Rig.withLanes(1);
                Rig cold = new Rig(1, device -> new CpuKernels(device, VectorPath.cold(lanes)))) {
            for (TestKeys keys : KEYS) {
                assertThat(cold.rotate(keys.evaluation().bootstrap(), words, Rig.SHUFFLE))
                        .isEqualTo(scalar.rotate(keys.evaluation().bootstrap(), words, Rig.SHUFFLE));
            }
        }
    }
}
