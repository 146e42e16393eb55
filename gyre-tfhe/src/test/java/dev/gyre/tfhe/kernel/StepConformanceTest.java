package dev.gyre.tfhe.kernel;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.Reference;
import dev.gyre.tfhe.TestKeys;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Each step of a bootstrap by itself, on every device, against the exact reference. */
class StepConformanceTest {
    private static final int N = 2048;

    /**
     * Kernels keep the top halves of the keyswitch key's words. That moves an output word by 2^39 in the mean square,
     * while one wrong digit makes it uniform.
     */
    private static final long KEYSWITCH_TOLERANCE = 1L << 43;

    /** Over ten standard deviations of a bootstrap's noise, and a 64th of the distance between two values. */
    private static final long ROTATION_TOLERANCE = 1L << 53;

    /** Neighbouring entries differ, also across the ends, where the sign changes. */
    private static final LookupTable TABLE = LookupTable.of(m -> (7 * m + 3) % 32 - 16);

    @OnEveryDevice
    void expandsEitherKindOfSeedFromAnyBlock(Device device) {
        long[] bodies = new SplittableRandom(1).longs(70).toArray();
        List<MaskSeed> seeds =
                List.of(TestKeys.random(1).maskSeed(), new MaskSeed.TfheRs(new Bits128(1, 2), new Bits128(-5, 7), 1));
        try (Rig rig = Rig.on(device);
                Scratch scratch = rig.stream().scratch()) {
            Span<Long> uploaded = scratch.upload(Span.of(bodies));
            for (MaskSeed seed : seeds) {
                // The last run crosses AES block 2^32.
                for (long first : new long[] {0, 3, (1L << 22) - 2}) {
                    long[] expected = new long[bodies.length * BLOCK_WORDS];
                    for (int i = 0; i < bodies.length; i++) {
                        seed.stream((first + i) * N).nextWords(expected, i * BLOCK_WORDS, N);
                        expected[i * BLOCK_WORDS + N] = bodies[i];
                    }
                    long[] blocks = rig.blocks(
                            bodies.length, out -> rig.kernels().expand(rig.stream(), seed, first, uploaded, out));
                    assertThat(Arrays.mismatch(blocks, expected))
                            .as("%s from block %d", seed, first)
                            .isEqualTo(-1);
                }
            }
        }
    }

    @OnEveryDevice
    void keyswitchesAsTheReferenceDoes(Device device) {
        try (Rig rig = Rig.on(device)) {
            for (int count : new int[] {1, 17, 131}) {
                assertKeyswitch(rig, TestKeys.toy(), count);
                assertKeyswitch(rig, TestKeys.toyMultiBit(), count);
            }
            assertKeyswitch(rig, TestKeys.real(), 5);
            assertKeyswitch(rig, TestKeys.realMultiBit(), 5);
        }
    }

    private static void assertKeyswitch(Rig rig, TestKeys keys, int count) {
        KeyswitchKey key = keys.evaluation().keyswitch();
        int n = key.outputDimension();
        long[] blocks =
                new SplittableRandom(count).longs((long) count * BLOCK_WORDS).toArray();
        if (count > 2) {
            Arrays.fill(blocks, BLOCK_WORDS, 2 * BLOCK_WORDS - 1, 0);
            // The top digit's tie, from both sides: random words meet it too seldom.
            for (int i = 0; i < N; i++) {
                blocks[2 * BLOCK_WORDS + i] = Long.MIN_VALUE + (blocks[i] >> 14);
            }
        }
        long[][] expected = Reference.keyswitch(
                key,
                IntStream.range(0, count)
                        .mapToObj(i -> Arrays.copyOfRange(blocks, i * BLOCK_WORDS, (i + 1) * BLOCK_WORDS))
                        .toArray(long[][]::new));
        int[] switched = rig.keyswitch(key, blocks);
        for (int c = 0; c < count; c++) {
            long[] actual = Rig.widen(switched, n, c);
            // The correction must be that of the kernel's own mask, since that is what gets rounded.
            actual[n] -= key.modulusSwitch().correction(actual, N);
            for (int i = 0; i <= n; i++) {
                assertThat(actual[i] - expected[c][i])
                        .as("%s: word %d of block %d of %d", keys, i, c, count)
                        .isBetween(-KEYSWITCH_TOLERANCE, KEYSWITCH_TOLERANCE);
            }
        }
    }

    /** Masks differ from the reference's as soon as one digit rounds the other way, so phases are compared. */
    @OnEveryDevice
    void rotatesAsTheReferenceDoes(Device device) {
        Rig.forEach(device, rig -> {
            for (TestKeys keys : List.of(TestKeys.toy(), TestKeys.toyMultiBit())) {
                BootstrapKey key = keys.evaluation().bootstrap();
                BinarySecret secret = keys.secret().large();
                int[] switched = onBoxEdges(keys, 4);
                long[] blocks = rig.rotate(key, switched, TABLE);
                for (int c = 0; c < 4; c++) {
                    long[] lwe = Rig.widen(switched, key.inputDimension(), c);
                    long[] glwe = Reference.blindRotate(key, lwe, Reference.table(N, 16, TABLE::get));
                    long expected = secret.phase(Reference.extract(glwe, key.shape(), 0), 0);
                    assertThat(secret.phase(blocks, c * BLOCK_WORDS) - expected)
                            .isBetween(-ROTATION_TOLERANCE, ROTATION_TOLERANCE);
                }
            }
        });
    }

    /** A GPU chooses its kernel by the size of the batch. */
    @OnEveryDevice
    void turnsByExactlyTheRoundedPhaseInBatchesOfEverySize(Device device) {
        Rig.forEach(device, rig -> {
            for (int count : rig.isGpu() ? new int[] {1, 3, 31, 67, 133, 265, 529, 1100} : new int[] {1, 3, 67}) {
                assertRotation(rig, TestKeys.toy(), count, TABLE);
                assertRotation(rig, TestKeys.toyMultiBit(), count, TABLE);
            }
            assertRotation(rig, TestKeys.of(TestKeys.withDimension(Parameters.DEFAULT, "odd", 3)), 9, TABLE);
            assertRotation(rig, TestKeys.toy(), 64, new LookupTable(TABLE.entries(), 256));
            assertRotation(rig, TestKeys.real(), 4, TABLE);
            assertRotation(rig, TestKeys.realMultiBit(), 4, TABLE);
        });
    }

    private static void assertRotation(Rig rig, TestKeys keys, int count, LookupTable table) {
        BootstrapKey key = keys.evaluation().bootstrap();
        int[] switched = onBoxEdges(keys, count);
        long[] blocks = rig.rotate(key, switched, table);
        for (int c = 0; c < count; c++) {
            int position = position(keys, switched, c);
            long error =
                    keys.secret().large().phase(blocks, c * BLOCK_WORDS) - Encoding.encode(table.coefficient(position));
            assertThat(error)
                    .as("%s: block %d of %d, at position %d", keys, c, count, position)
                    .isBetween(-ROTATION_TOLERANCE, ROTATION_TOLERANCE);
        }
    }

    /** Random ciphertexts on the first and last positions of boxes, where one position too far reads another entry. */
    private static int[] onBoxEdges(TestKeys keys, int count) {
        int words = keys.parameters().lweDimension() + 1;
        SplittableRandom random = new SplittableRandom(count);
        int[] switched = random.ints((long) count * words).toArray();
        for (int c = 0; c < count; c++) {
            for (int i = 0; c % 8 == 7 && i < words - 1; i++) {
                // Words that round to no turn, to a half turn, or from exactly between two positions.
                switched[c * words + i] = (random.nextInt(4) << 31) + ((random.nextInt(3) - 1) << 19);
            }
            int edge = random.nextInt(32) * LookupTable.BOX + LookupTable.BOX / 2 - c % 2;
            switched[(c + 1) * words - 1] += (edge - position(keys, switched, c)) << 20;
        }
        return switched;
    }

    private static int position(TestKeys keys, int[] switched, int index) {
        Parameters p = keys.parameters();
        return Reference.position(
                keys.secret().small(), p.groupSize(), Rig.widen(switched, p.lweDimension(), index), N);
    }
}
