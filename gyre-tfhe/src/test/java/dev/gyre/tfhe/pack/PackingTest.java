package dev.gyre.tfhe.pack;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.TestDevices;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.Moments;
import dev.gyre.tfhe.NoiseModel;
import dev.gyre.tfhe.Polynomials;
import dev.gyre.tfhe.Reference;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Rig;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packing involves only the large secret, so the toy keys give it its real parameters. */
class PackingTest {
    private static final TestKeys KEYS = TestKeys.toy();
    private static final PackingSecret SECRET = PackingSecret.generate(TestKeys.random(1));
    private static final PackingKey KEY = SECRET.packingKey(KEYS.secret(), TestKeys.random(2));

    @Test
    void theKeyCarriesItsFullNoise() {
        Moments.assertNoise(KEY.rows().phases(SECRET.secret()), Pack.DECOMPOSITION.bits(), Pack.NOISE);
    }

    @OnEveryDevice
    void theKeyswitchIsTheReferences(Device device) {
        // Blocks with no mask cost the reference nothing; the others sit at both ends of a pack and in the next.
        int[] places = {0, 1, 7, 8, 130, 255, 256, 266};
        long[] blocks = new long[267 * BLOCK_WORDS];
        long[][] shifted = new long[places.length][];
        for (int i = 0; i < places.length; i++) {
            long[] block = new SplittableRandom(i).longs(BLOCK_WORDS).toArray();
            System.arraycopy(block, 0, blocks, places[i] * BLOCK_WORDS, BLOCK_WORDS);
            shifted[i] = Arrays.stream(block).map(word -> word << Pack.SHIFT).toArray();
        }
        long[][] switched = Reference.keyswitch(KEY.rows(), Pack.DECOMPOSITION, shifted);
        long[] expected = new long[2 * Pack.SHAPE.words()];
        for (int i = 0; i < places.length; i++) {
            long[] turned = Polynomials.rotate(switched[i], Pack.CAPACITY, places[i] % Pack.CAPACITY);
            Polynomials.add(expected, places[i] / Pack.CAPACITY * Pack.SHAPE.words(), 1, turned);
        }
        int[] actual = keyswitch(device, KEY, blocks);
        assertThat(actual).hasSize(expected.length);
        // Rounding the key to 32 bits moves a word by about 2^8; a wrong digit makes it uniform.
        assertThat(IntStream.range(0, actual.length))
                .allMatch(i -> Math.abs(actual[i] - (expected[i] >> 32)) < 1 << 12);
    }

    @Test
    void everyVectorWidthGivesTheScalarPathsVeryWords() {
        long[] words = new SplittableRandom(8)
                .longs((long) Pack.CAPACITY * BLOCK_WORDS)
                .toArray();
        try (HostDevice device = HostDevice.open();
                HostStream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> blocks = scratch.upload(Span.of(words));
            IntFunction<int[]> packed = lanes -> {
                Span<Integer> glwe = scratch.upload(Span.of(new int[Pack.SHAPE.words()]));
                FourierPackingKey.keyswitch(stream, KEY, blocks, glwe, lanes);
                return stream.readInts(glwe);
            };
            int[] scalar = packed.apply(1);
            assertThat(keyswitch(device, KEY, words)).isEqualTo(scalar);
            for (int lanes : new int[] {2, 4, 8}) {
                assertThat(packed.apply(lanes)).as("%d lanes", lanes).isEqualTo(scalar);
            }
        }
    }

    @OnEveryDevice
    void packsOfEverySizeDecryptAndTheKeyIsLoadedOnce(Device device) {
        for (int count : new int[] {0, 1, 255, 256, 257, 521}) {
            int[] values = new SplittableRandom(count).ints(count, 0, 4).toArray();
            List<Pack> packs = pack(device, KEY, KEYS.encrypt(count, values));
            assertThat(packs).hasSize(Math.ceilDiv(count, 256));
            int next = 0;
            for (Pack pack : packs) {
                for (byte value : decrypt(new Pack(pack.count(), pack.bytes()))) {
                    assertThat((int) value).isEqualTo(values[next++]);
                }
            }
            assertThat(next).isEqualTo(count);
        }
        assertThat(device.cache().statistics().loads()).isEqualTo(1);
    }

    @OnEveryDevice
    void aSliceHasExactlyItsBlocksPhasesAndNoOthers(Device device) {
        Pack pack = pack(device, KEY, KEYS.encrypt(1, new int[200])).getFirst();
        long[] phases = SECRET.phases(pack);
        for (int[] range : new int[][] {{0, 1}, {199, 200}, {1, 200}, {77, 130}}) {
            Pack slice = pack.slice(range[0], range[1] - range[0]);
            assertThat(SECRET.phases(slice)).isEqualTo(Arrays.copyOfRange(phases, range[0], range[1]));
            assertThat(slice.bytes()).hasSize(Pack.storedBytes(range[1] - range[0]));
        }
    }

    /** The blocks of a pack share their mask's rounding errors, so the independent samples are whole packs. */
    @OnEveryDevice
    void aFullPacksNoiseIsTheorysAndFarFromFailing(Device device) {
        Moments means = new Moments();
        Moments squares = new Moments();
        for (Pack pack : pack(device, KEY, KEYS.encrypt(3, new int[device instanceof CudaDevice ? 32_768 : 4096]))) {
            double[] errors = Arrays.stream(SECRET.phases(pack))
                    .mapToDouble(Moments::onTorus)
                    .toArray();
            means.addReal(Arrays.stream(errors).sum() / errors.length);
            squares.addReal(Arrays.stream(errors).map(error -> error * error).sum() / errors.length);
        }
        double theory = Pack.CAPACITY * 2048.0 * NoiseModel.digitSquares(Pack.DECOMPOSITION) * Pack.NOISE.variance()
                + NoiseModel.weight(KEYS.secret().large()) * NoiseModel.rounding(Pack.DECOMPOSITION.bits())
                + (1 + NoiseModel.weight(SECRET.secret().bits())) * NoiseModel.rounding(Pack.STORED_BITS);
        // These blocks were fresh. The noisiest that may be packed is an unpacked one, and packing shifts its noise up.
        double input = Math.scalb(mostUnpackingNoise(TestKeys.realMultiBit()), 2 * Pack.SHIFT);
        // The margin is half the distance between packed values, less the half step of the plain modulus switch.
        double most = squares.mean() + Moments.TOLERANCE * squares.meanError();
        double log2 = NoiseModel.log2Failure(0, most + input, 1.0 / 16 - 1.0 / 8192);
        System.out.printf(
                "%d full packs on %s: variance %.4e +- %.1e; theory %.4e; failure at most 2^%.1f%n",
                squares.count(), device.name(), squares.mean(), squares.meanError(), theory, log2);
        assertThat(means.mean()).isCloseTo(0, within(Moments.TOLERANCE * means.meanError()));
        assertThat(squares.mean()).isCloseTo(theory, within(0.01 * theory + Moments.TOLERANCE * squares.meanError()));
        assertThat(log2).isLessThan(-128);
    }

    /**
     * Unpacking takes 1,024 steps instead of 918 or 920, so its output is a ninth noisier than a bootstrap's. Five times
     * such a block must still be fit to enter one. This sample shows that it is theory's, and the larger ones need none.
     */
    @OnEveryDevice
    void anUnpackedBlockHasTheorysNoiseWhichAnInputMayHave(Device device) {
        for (TestKeys keys : List.of(TestKeys.real(), TestKeys.realMultiBit())) {
            assertUnpackingNoise(device, keys, 32);
            assertFitsAnInput(keys, mostUnpackingNoise(keys));
        }
    }

    @Test
    @Tag("full")
    void aLargerSampleOfUnpackedBlocksOnTheCpu() {
        try (Device device = HostDevice.open()) {
            assertFitsAnInput(TestKeys.real(), assertUnpackingNoise(device, TestKeys.real(), 2048));
            assertFitsAnInput(TestKeys.realMultiBit(), assertUnpackingNoise(device, TestKeys.realMultiBit(), 128));
        }
    }

    @Test
    @Tag("gpu")
    void aLargeSampleOfUnpackedBlocksOnTheGpu() {
        try (Device device = TestDevices.gpu()) {
            assertFitsAnInput(TestKeys.real(), assertUnpackingNoise(device, TestKeys.real(), 16_384));
            assertFitsAnInput(TestKeys.realMultiBit(), assertUnpackingNoise(device, TestKeys.realMultiBit(), 4096));
        }
    }

    private static double mostUnpackingNoise(TestKeys keys) {
        NoiseModel model = new NoiseModel(keys.secret());
        return model.bootstrap(SECRET.secret().bits())
                + model.fftAllowance(SECRET.secret().bits());
    }

    /** Returns what the variance is at most, with a confidence of 99%. */
    private static double assertUnpackingNoise(Device device, TestKeys keys, int count) {
        Moments errors = unpackingErrors(device, keys, count);
        double exact = new NoiseModel(keys.secret()).bootstrap(SECRET.secret().bits());
        System.out.printf("unpacked blocks, %s keys on %s: %s; exact %.4e%n", keys, device.name(), errors, exact);
        errors.assertMatches("an unpacked block", exact, mostUnpackingNoise(keys));
        return errors.varianceAtMost();
    }

    private static void assertFitsAnInput(TestKeys keys, double variance) {
        NoiseModel model = new NoiseModel(keys.secret());
        double worst = Gate.MAX_NOISE * Gate.MAX_NOISE * variance
                + model.keyswitch()
                + model.modulusSwitch(keys.parameters().modulusSwitch());
        System.out.printf("  five times %.4e enters a bootstrap at %.4e%n", variance, worst);
        assertThat(worst).isLessThanOrEqualTo(NoiseModel.MAX_VARIANCE);
    }

    private static Moments unpackingErrors(Device device, TestKeys keys, int count) {
        int[] values = new SplittableRandom(4).ints(count, 0, 4).toArray();
        PackingKey key = SECRET.packingKey(keys.secret(), TestKeys.random(5));
        BootstrapKey back = SECRET.decompressionKey(keys.secret(), TestKeys.random(6));
        int[] extracted = new int[count * Pack.EXTRACTED_INTS];
        MemorySegment rest = MemorySegment.ofArray(extracted);
        for (Pack pack : pack(device, key, keys.encrypt(7, values))) {
            pack.extract(rest);
            rest = rest.asSlice((long) pack.count() * Pack.EXTRACTED_INTS * Integer.BYTES);
        }
        try (Rig rig = Rig.on(device);
                Scratch scratch = rig.stream().scratch()) {
            Span<Integer> uploaded = scratch.upload(Span.of(extracted));
            long[] blocks = rig.blocks(
                    count,
                    out -> Backend.of(rig.stream().device()).packer().unpack(rig.stream(), () -> back, uploaded, out));
            Moments errors = new Moments();
            for (int i = 0; i < count; i++) {
                errors.add(keys.secret().large().phase(blocks, i * BLOCK_WORDS) - Encoding.encode(values[i]));
            }
            return errors;
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 4, holds 4", "1, -1, holds 31", "2, 3, the noise of a result is 2"})
    void simulatedPackingRefusesCarriesAndNoise(long noise, long value, String fault) {
        try (HostDevice device = HostDevice.open();
                HostStream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> block = scratch.upload(Span.of(new long[] {noise, Encoding.encode(value)}));
            new SimulatedPacker()
                    .pack(stream, Assertions::fail, block, scratch.allocate(ElementType.INT, Packing.glweInts(1)));
            assertThatThrownBy(stream::synchronize).hasMessageContaining(fault);
        }
    }

    @Test
    void aFullPackTakesSevenAndAHalfBytesABlock() {
        assertThat(Pack.storedBytes(256)).isEqualTo(1920);
        assertThatIllegalArgumentException().isThrownBy(() -> new Pack(256, new byte[1919]));
        assertThatIllegalArgumentException().isThrownBy(() -> new Pack(257, new byte[Pack.storedBytes(257)]));
    }

    private static byte[] decrypt(Pack pack) {
        return Pack.decode(SECRET.phases(pack));
    }

    private static List<Pack> pack(Device device, PackingKey key, long[] blocks) {
        return Packing.round(keyswitch(device, key, blocks), blocks.length / BLOCK_WORDS);
    }

    private static int[] keyswitch(Device device, PackingKey key, long[] blocks) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Integer> glwes = scratch.allocate(ElementType.INT, Packing.glweInts(blocks.length / BLOCK_WORDS));
            Backend.of(device).packer().pack(stream, () -> key, scratch.upload(Span.of(blocks)), glwes);
            return stream.readInts(glwes);
        }
    }
}
