package dev.gyre.tfhe.cuda;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.cuda.RotationKernel.LATENCY;
import static dev.gyre.tfhe.cuda.RotationKernel.PAIRED;
import static dev.gyre.tfhe.cuda.RotationKernel.PORTABLE;
import static dev.gyre.tfhe.cuda.RotationKernel.THROUGHPUT;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.TestDevices;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is the GPU's own: how batches are cut up and given to kernels. The conformance suite has the rest. */
@Tag("gpu")
class CudaKernelsTest {
    private static final LookupTable PERMUTATION = LookupTable.of(m -> (int) (0x21748fe3da09b65cL >>> (4 * m)) & 15);
    private static final LookupTable COMPLEMENT = LookupTable.of(m -> 15 - m);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyBlockIsRightWhereTheChoiceOfKernelChanges(boolean multiBit) {
        onGpu((device, stream) -> {
            TestKeys keys = multiBit ? TestKeys.toyMultiBit() : TestKeys.toy();
            int cores = device.properties().multiprocessors();
            for (int count : new int[] {
                1,
                cores / 2,
                cores / 2 + 1,
                2 * cores,
                2 * cores + 1,
                4 * cores,
                4 * cores + 1,
                8 * cores - 1,
                36 * cores - 1,
                36 * cores
            }) {
                lookUp(CudaKernels.of(device), stream, keys, count);
            }
        });
    }

    @Test
    void aKeyWithOtherDigitsRunsInFullBatches() {
        Parameters p = TestKeys.toy().parameters();
        TestKeys keys = TestKeys.of(new Parameters(
                "narrow digits",
                p.lweDimension(),
                p.lweNoise(),
                p.glwe(),
                p.glweNoise(),
                new Decomposition(21, 1),
                p.keyswitch(),
                p.modulusSwitch(),
                1));
        onGpu((device, stream) -> {
            Kernels kernels = CudaKernels.of(device);
            lookUp(kernels, stream, keys, (int) kernels.width(p) + 1);
        });
    }

    @Test
    void theLatencyAndPortableKernelsAgreeToTheBit() {
        onGpu((device, stream) -> {
            assumeTrue(LATENCY.runsOn(device.properties()), "this card has only the portable kernel");
            for (TestKeys keys : List.of(TestKeys.toy(), TestKeys.toyMultiBit())) {
                assertThat(lookUp(CudaKernels.with(device, PORTABLE), stream, keys, 9))
                        .isEqualTo(lookUp(CudaKernels.with(device, LATENCY), stream, keys, 9));
            }
        });
    }

    @Test
    void aRelayGivesTheSameAsWholeRotations() {
        onGpu((device, stream) -> {
            assumeTrue(THROUGHPUT.runsOn(device.properties()), "this card has only the portable kernel");
            Kernels kernels = CudaKernels.with(device, THROUGHPUT);
            BootstrapKey key = TestKeys.real().evaluation().bootstrap();
            int wave = THROUGHPUT.wave(device.properties());
            int count = wave + 13;
            long words = key.inputDimension() + 1L;
            try (Scratch scratch = stream.scratch()) {
                Span<Integer> switched = scratch.upload(
                        Span.of(new Random(1).ints(2L * wave * words).toArray()));
                Span<Long> whole = scratch.allocate(LONG, 2L * wave * BLOCK_WORDS);
                Span<Long> relayed = scratch.allocate(LONG, (long) count * BLOCK_WORDS);
                kernels.rotate(stream, key, switched, PERMUTATION, whole);
                kernels.rotate(stream, key, switched.slice(0, count * words), PERMUTATION, relayed);
                assertThat(Arrays.mismatch(
                                stream.readLongs(relayed), stream.readLongs(whole.slice(0, relayed.count()))))
                        .isEqualTo(-1);
            }
        });
    }

    @Test
    void aMultiBitRotationGivesTheSameInOneTurnAndInSeveral() {
        onGpu((device, stream) -> {
            for (RotationKernel kernel : List.of(PORTABLE, PAIRED)) {
                if (!kernel.runsOn(device.properties())) continue;
                long[] whole = lookUp(CudaKernels.with(device, kernel), stream, TestKeys.toyMultiBit(), 3);
                for (int bundles : new int[] {1, 9}) {
                    Kernels cramped = new CudaKernels(device, List.of(kernel), bundles);
                    assertThat(lookUp(cramped, stream, TestKeys.toyMultiBit(), 3))
                            .isEqualTo(whole);
                }
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void scratchStaysWithinWhatIsDeclared(boolean multiBit) {
        onGpu((device, stream) -> {
            TestKeys keys = multiBit ? TestKeys.toyMultiBit() : TestKeys.toy();
            Kernels kernels = CudaKernels.of(device);
            int count = 68 * device.properties().multiprocessors() - 1; // ends with the largest chunk
            lookUp(kernels, stream, keys, count);
            long declared = kernels.keyBytes(keys.parameters()) + kernels.scratchBytes(keys.parameters(), count);
            assertThat(kernels.scratchBytes(keys.parameters(), Long.MAX_VALUE))
                    .isEqualTo(kernels.scratchBytes(keys.parameters(), count));
            assertThat(device.memory().statistics().peakInUse() - LONG.bytes(2L * count * BLOCK_WORDS))
                    .isLessThanOrEqualTo(declared);
        });
    }

    @Test
    void rowsOfAnyLengthExpandFromAnyByteOfEitherGenerator() {
        Bits128 key = new Bits128(0x0123456789abcdefL, -7);
        List<MaskSeed> seeds = List.of(
                new MaskSeed.AesCtr(key),
                new MaskSeed.TfheRs(key, Bits128.ZERO, 1),
                new MaskSeed.TfheRs(key, new Bits128(-300, -1), 15));
        onGpu((_, stream) -> {
            for (MaskSeed seed : seeds) {
                for (GlweShape shape : List.of(GlweShape.lwe(1), GlweShape.lwe(833), new GlweShape(2, 256))) {
                    int size = shape.polynomialSize();
                    SeededRows rows = new SeededRows(
                            shape, seed, new Random(1).longs(7L * size).toArray());
                    try (Scratch scratch = stream.scratch()) {
                        Span<Long> bodies =
                                scratch.upload(Span.of(LONG, rows.bodies()).slice(3L * size, 4L * size));
                        Span<Long> expanded = scratch.allocate(LONG, 4L * shape.words());
                        SeedExpansion.expand(stream, shape, seed, 3, bodies, expanded);
                        assertThat(stream.readLongs(expanded)).isEqualTo(rows.expand(3, 4));
                    }
                }
            }
        });
    }

    @Test
    void aKeyWhoseProductsCouldOverflowIsRefused() {
        BootstrapKey toy = TestKeys.toy().evaluation().bootstrap();
        BootstrapKey wide = new BootstrapKey(toy.inputDimension(), new Decomposition(25, 1), 1, toy.rows());
        onGpu((device, stream) -> {
            try (Scratch scratch = stream.scratch()) {
                Span<Integer> switched = scratch.allocate(INT, toy.inputDimension() + 1);
                Span<Long> block = scratch.allocate(LONG, BLOCK_WORDS);
                assertThatThrownBy(() -> CudaKernels.of(device).rotate(stream, wide, switched, PERMUTATION, block))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("at most 24 bits");
            }
        });
    }

    /** The build checks this of the code that it compiles; a driver compiles its own for a newer card. */
    @Test
    void theTunedKernelsUseNoLocalMemoryAndFillAMultiprocessor() {
        onGpu((device, _) -> {
            assumeTrue(device.properties().computeCapability() == 90, "they are tuned for Hopper");
            assertThat(THROUGHPUT.classical(device).localBytes()).isZero();
            assertThat(LATENCY.classical(device).localBytes()).isZero();
            assertThat(LATENCY.classical(device)
                            .blocksPerMultiprocessor(128, LATENCY.grid(1).sharedBytes()))
                    .isEqualTo(2);
        });
    }

    /** Sends the first third of the blocks through one table and the rest through another, and checks them all. */
    private static long[] lookUp(Kernels kernels, CudaStream stream, TestKeys keys, int count) {
        int[] values = new Random(count).ints(count, 0, 16).toArray();
        int split = count / 3;
        try (Scratch scratch = stream.scratch()) {
            long words = (long) count * BLOCK_WORDS;
            Span<Long> blocks = scratch.allocate(LONG, 2 * words);
            stream.fill(blocks, 0xa5a5a5a5a5a5a5a5L);
            stream.upload(Span.of(keys.encrypt(count, values)), blocks.slice(0, words));
            Layer layer = Layer.of(
                    Gate.lookup(split, 0, PERMUTATION, count),
                    Gate.lookup(count - split, split, COMPLEMENT, count + split));
            kernels.run(stream, keys.evaluation(), blocks, layer);
            long[] results = stream.readLongs(blocks.slice(words, words));
            int[] expected = IntStream.range(0, count)
                    .map(i -> (i < split ? PERMUTATION : COMPLEMENT).get(values[i]))
                    .toArray();
            assertThat(keys.decrypt(results)).as("a batch of %d", count).isEqualTo(expected);
            return results;
        }
    }

    private static void onGpu(BiConsumer<CudaDevice, CudaStream> test) {
        try (CudaDevice device = TestDevices.gpu();
                CudaStream stream = device.stream()) {
            assumeTrue(KernelImages.present(), "the build found no nvcc");
            test.accept(device, stream);
        }
    }
}
