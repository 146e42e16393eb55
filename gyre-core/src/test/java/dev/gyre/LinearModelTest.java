package dev.gyre;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.SeededBlocks;
import dev.gyre.internal.linear.WideCells;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.tfhe.GlweSecret;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinearModelTest {
    private static final LinearModel SMALL = LinearModel.of(new long[][] {{2, -3}, {0, 1}}, new long[] {5, -1});
    private static final long[][] ROWS = {{0, 9}, {9, 0}, {4, 4}};
    private static final long[][] SCORES = {{-22, 8}, {23, -1}, {1, 3}};

    private final ClientKey client = TestKeys.toy();

    private static void refused(ThrowingCallable call, String... words) {
        assertThatThrownBy(call).isInstanceOf(GyreException.class).hasMessageContainingAll(words);
    }

    private static LinearModel single(long... weights) {
        return LinearModel.of(new long[][] {weights}, new long[1]);
    }

    private WideMatrix run(LinearModel model, WideMatrix features) {
        try (Engine engine =
                Engine.open(client.serverKey(), EngineOptions.defaults().withDevices("cpu"))) {
            return engine.run(model, features);
        }
    }

    @OnEveryDevice
    void randomModelsAreExactAtTheirExtremesOnTwoSmallDevices(Device probe) {
        SplittableRandom random = new SplittableRandom(3);
        DeviceOptions small = DeviceOptions.defaults().withMemoryLimit(4 << 20);
        try (Device first = Devices.open(probe.name(), small);
                Device second = Devices.open(probe.name(), small);
                Engine engine =
                        Engine.open(client.serverKey(), EngineOptions.defaults().withDevices(List.of(first, second)))) {
            for (int round = 0; round < 12; round++) {
                int features = random.nextInt(1, 20);
                long[][] weights = new long[random.nextInt(1, 8)][];
                Arrays.setAll(weights, _ -> random.longs(features, -1000, 1000).toArray());
                LinearModel model = LinearModel.of(
                        weights, random.longs(weights.length, -9999, 9999).toArray());
                long min = random.nextLong(-5000, 5000);
                long max = min + random.nextLong(4000);
                long[][] rows = new long[2 * weights.length + random.nextInt(9)][];
                Arrays.setAll(
                        rows,
                        r -> r >= 2 * weights.length
                                ? random.longs(features, min, max + 1).toArray()
                                : LongStream.of(weights[r / 2])
                                        .map(w -> (w > 0) == (r % 2 == 0) ? max : min)
                                        .toArray());
                WideMatrix scores = engine.run(model, client.encrypt(model.inputType(min, max), rows));
                long[][] expected = Arrays.stream(rows).map(model::evaluate).toArray(long[][]::new);
                assertThat(client.decryptLongs(scores)).isDeepEqualTo(expected);
                assertThat(Arrays.stream(expected).flatMapToLong(Arrays::stream))
                        .contains(scores.type().min(), scores.type().max());
            }
        }
    }

    /** A one-bit feature times a weight of 2^23 − 1 has 23 bits, and noise just under Δ/2 = 2^40. */
    @Test
    void theBoundIsExactAndHoldsUnderTheWorstNoise() {
        LinearModel edge = single(1 << 22, 1 - (1 << 22));
        WideType type = edge.inputType(0, 1);
        assertThat(type).isEqualTo(new WideType(0, 1, 23));
        refused(() -> single(1 << 22, -(1 << 22)).inputType(0, 1), "needs 24 message bits", "leaves 22");

        long one = 1L << 41;
        long worst = 1 << 17;
        SeededRows cells = SeededRows.encrypt(
                GlweSecret.lwe(client.secrets().keys().large()),
                SecretRandom.create().maskSeed(),
                new long[] {one + worst, -worst, -worst, one + worst});
        BlockColumn blocks = new BlockColumn(
                IntType.unsigned(2), client.secrets().id(), List.of(new SeededBlocks(cells.seed(), 0, cells.bodies())));
        assertThat(client.decryptLongs(run(edge, new WideMatrix(new WideCells(type, 2, worst, blocks)))))
                .isDeepEqualTo(new long[][] {{1 << 22}, {1 - (1 << 22)}});
    }

    @Test
    void aRefusalSaysWhatWouldFit() {
        refused(
                () -> single(40_000, -40_000).inputType(-100_000, 100_000),
                "scores from -8000000000 to 8000000000",
                "weights and biases divided by 2^3; or features from -3125 to 3125");
        assertThat(single(5000, -5000).inputType(-100_000, 100_000).messageBits())
                .isEqualTo(31);
        assertThat(single(40_000, -40_000).inputType(-3125, 3125).messageBits()).isEqualTo(29);
        refused(() -> single(10_000, -10_000).inputType(-100_000, 100_000), "divided by 2^1");
        refused(() -> single(Long.MIN_VALUE, Long.MAX_VALUE).inputType(Long.MIN_VALUE, Long.MAX_VALUE), "fit a long");
        refused(() -> SMALL.inputType(1, 0), "empty");
    }

    @Test
    void aRunProvesTheTypeThatItIsGiven() {
        WideMatrix roomy = client.encrypt(new WideType(0, 9, 20), ROWS);
        assertThat(client.decryptLongs(run(single(10, 1), run(SMALL, roomy))))
                .isDeepEqualTo(new long[][] {{-212}, {229}, {13}});
        refused(
                () -> run(SMALL, client.encrypt(new WideType(0, 9, 5), ROWS)),
                "at least 6",
                "0 to 9 in 6 message bits");
        refused(() -> run(SMALL, client.encrypt(new WideType(0, 9, 44), ROWS)), "at most 43");
        // The second model alone would fit, but not on top of the first one's noise.
        WideMatrix noisy = run(SMALL, client.encrypt(new WideType(0, 9, 43), ROWS));
        refused(() -> run(single(1, 1), noisy), "at most 42");
    }

    @Test
    void badInputIsNamed() {
        WideType type = SMALL.inputType(0, 9);
        refused(() -> client.encrypt(type, new long[][] {{1, 2}, {3, 10}}), "feature 1 of row 1 is 10");
        refused(() -> client.encrypt(type, new long[][] {{1, 2}, {3}}), "row 1 has 1 features");
        refused(() -> client.encrypt(type, new long[0][]), "no rows");
        refused(() -> run(single(1, 2, 3), client.encrypt(type, ROWS)), "takes 3 features, not 2");
        refused(() -> LinearModel.of(new long[][] {{1}}, new long[2]), "2 biases");
        refused(() -> LinearModel.of(new long[0][], new long[0]), "scores, not 0");
        refused(() -> new WideType(Long.MIN_VALUE, Long.MAX_VALUE, 45), "not a range");
        refused(() -> single(Long.MAX_VALUE).evaluate(2), "does not fit a long");
        WideMatrix foreign = TestKeys.anotherToy().encrypt(type, ROWS);
        refused(() -> run(SMALL, foreign), "the matrix", "this engine");
        refused(() -> client.decryptLongs(foreign), "the matrix", "this client key");
        try (Engine tiny =
                Engine.open(client.serverKey(), EngineOptions.defaults().withMemoryLimit(100_000))) {
            refused(() -> tiny.run(SMALL, client.encrypt(type, ROWS)), "the memory limit");
        }
    }

    @Test
    void matricesAreStoredAndAreNotCiphertexts(@TempDir Path folder) throws IOException {
        ClientKey real = TestKeys.real();
        Path file = folder.resolve("features.gyre");
        real.encrypt(SMALL.inputType(0, 9), ROWS).slice(1, 3).save(file);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Engine engine = Engine.open(real.serverKey())) {
            WideMatrix features = WideMatrix.load(file);
            assertThat(real.decryptLongs(features)).isDeepEqualTo(Arrays.copyOfRange(ROWS, 1, 3));
            assertThat(engine.run(SMALL, features.slice(0, 0)).rows()).isZero();
            engine.run(SMALL, features).save(bytes);
        }
        assertThat(real.decryptLongs(WideMatrix.load(new ByteArrayInputStream(bytes.toByteArray()))))
                .isDeepEqualTo(Arrays.copyOfRange(SCORES, 1, 3));
        refused(() -> Ciphertext.load(file), "a matrix of wide ciphertexts");
        Files.write(file, Arrays.copyOf(bytes.toByteArray(), bytes.size() - 1));
        refused(() -> WideMatrix.load(file), "features.gyre");
    }

    /** What the manual warns of, for one feature: the score's mask is the weight times the feature's. */
    @Test
    void theMasksGiveTheWeightsAway() {
        LinearModel model = single(12_345);
        WideMatrix features = client.encrypt(model.inputType(0, 9), new long[][] {{7}});
        SeededBlocks in = (SeededBlocks) features.cells().blocks().pieces().getFirst();
        ExpandedBlocks out =
                (ExpandedBlocks) run(model, features).cells().blocks().pieces().getFirst();
        long[] mask = new long[BLOCK_WORDS - 1];
        in.seed().stream(0).nextWords(mask, 0, mask.length);
        int odd = IntStream.range(0, mask.length)
                .filter(i -> mask[i] % 2 != 0)
                .findFirst()
                .orElseThrow();
        long inverse =
                BigInteger.valueOf(mask[odd]).modInverse(BigInteger.TWO.pow(64)).longValue();
        assertThat(out.words().getAtIndex(JAVA_LONG, odd) * inverse).isEqualTo(12_345);
    }

    @Test
    void quantisationRoundsToTheNearestStep() {
        Quantizer eightBits = Quantizer.covering(1.27, 8);
        assertThat(eightBits.quantize(new double[] {1.27, -1.27, 0.014, -0.016}))
                .containsExactly(127, -127, 1, -2);
        assertThat(new Quantizer(0.5).times(new Quantizer(0.25)).restore(-12)).isEqualTo(-1.5);
        refused(() -> eightBits.quantize(Double.NaN), "NaN");
        refused(() -> eightBits.quantize(1e30), "1.0E30");
        refused(() -> Quantizer.covering(0, 8), "positive");
        refused(() -> Quantizer.covering(1, 1), "2 to 45 bits");
    }
}
