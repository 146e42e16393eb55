package dev.gyre.tfhe.pack;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.Moments;
import dev.gyre.tfhe.NoiseModel;
import dev.gyre.tfhe.Polynomials;
import dev.gyre.tfhe.Reference;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Rig;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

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
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            int[] actual = Packing.keyswitch(stream, KEY, scratch.upload(Span.of(blocks)));
            assertThat(actual).hasSize(expected.length);
            // Rounding the key to 32 bits moves a word by about 2^8; a wrong digit makes it uniform.
            assertThat(IntStream.range(0, actual.length))
                    .allMatch(i -> Math.abs(actual[i] - (expected[i] >> 32)) < 1 << 12);
        }
    }

    @OnEveryDevice
    void packsOfEverySizeDecryptAndTheKeyIsLoadedOnce(Device device) {
        for (int count : new int[] {0, 1, 255, 256, 257, 521}) {
            int[] values = new SplittableRandom(count).ints(count, 0, 4).toArray();
            List<Pack> packs = pack(device, KEYS.encrypt(count, values));
            assertThat(packs).hasSize(Math.ceilDiv(count, 256));
            int next = 0;
            for (Pack pack : packs) {
                for (byte value : SECRET.decrypt(new Pack(pack.count(), pack.bytes()))) {
                    assertThat((int) value).isEqualTo(values[next++]);
                }
            }
            assertThat(next).isEqualTo(count);
        }
        assertThat(device.cache().statistics().loads()).isEqualTo(1);
    }

    @OnEveryDevice
    void aFullPacksNoiseIsTheorysAndFarFromFailing(Device device) {
        Moments errors = new Moments();
        for (Pack pack : pack(device, KEYS.encrypt(3, new int[2048]))) {
            Arrays.stream(SECRET.phases(pack)).forEach(errors::add);
        }
        double theory = Pack.CAPACITY * 2048.0 * NoiseModel.digitSquares(Pack.DECOMPOSITION) * Pack.NOISE.variance()
                + NoiseModel.weight(KEYS.secret().large()) * NoiseModel.rounding(Pack.DECOMPOSITION.bits())
                + (1 + NoiseModel.weight(SECRET.secret().bits())) * NoiseModel.rounding(Pack.STORED_BITS);
        System.out.printf("full packs on %s: %s; theory %.4e%n", device.name(), errors, theory);
        errors.assertMatches("a pack", 0.98 * theory, 1.02 * theory);
        // The margin is half the distance between packed values, less the half step of the plain modulus switch.
        assertThat(NoiseModel.log2Failure(0, 1.5 * errors.variance(), 1.0 / 16 - 1.0 / 8192))
                .isLessThan(-128);
    }

    @OnEveryDevice
    void unpackingGivesBlocksWithOneBootstrapsNoise(Device device) {
        for (TestKeys keys : List.of(TestKeys.toy(), TestKeys.toyMultiBit())) {
            int[] values = new SplittableRandom(4).ints(256, 0, 4).toArray();
            PackingKey key = keys == KEYS ? KEY : SECRET.packingKey(keys.secret(), TestKeys.random(5));
            BootstrapKey back = SECRET.decompressionKey(keys.secret(), TestKeys.random(6));
            try (Rig rig = Rig.on(device);
                    Scratch scratch = rig.stream().scratch()) {
                Pack pack = Packing.pack(rig.stream(), key, scratch.upload(Span.of(keys.encrypt(7, values))))
                        .getFirst();
                int count = rig.isGpu() ? 255 : 32;
                int first = 256 - count;
                int[] extracted = new int[count * Packing.EXTRACTED_WORDS];
                pack.extract(first, count, extracted, 0);
                long[] blocks =
                        rig.blocks(count, out -> Packing.unpack(rig.kernels(), rig.stream(), back, extracted, out));
                Moments errors = new Moments();
                for (int i = 0; i < count; i++) {
                    errors.add(
                            keys.secret().large().phase(blocks, i * BLOCK_WORDS) - Encoding.encode(values[first + i]));
                }
                NoiseModel model = new NoiseModel(keys.secret());
                double exact = model.bootstrap(SECRET.secret().bits());
                errors.assertMatches(
                        "an unpacked block",
                        exact,
                        exact + model.fftAllowance(SECRET.secret().bits()));
            }
        }
    }

    /** Unpacking takes 1,024 steps instead of 918, so its output is a little noisier than a bootstrap's. */
    @Test
    void fiveTimesAnUnpackedBlockMayStillEnterABootstrap() {
        for (TestKeys keys : List.of(TestKeys.real(), TestKeys.realMultiBit())) {
            NoiseModel model = new NoiseModel(keys.secret());
            double unpacked = model.bootstrap(SECRET.secret().bits())
                    + model.fftAllowance(SECRET.secret().bits());
            double variance = Gate.MAX_NOISE * Gate.MAX_NOISE * unpacked
                    + model.keyswitch()
                    + model.modulusSwitch(keys.parameters().modulusSwitch());
            assertThat(variance).isLessThan(1.42e-6);
        }
    }

    @Test
    void aFullPackTakesSevenAndAHalfBytesABlock() {
        assertThat(Pack.storedBytes(256)).isEqualTo(1920);
        assertThatIllegalArgumentException().isThrownBy(() -> new Pack(256, new byte[1919]));
        assertThatIllegalArgumentException().isThrownBy(() -> new Pack(257, new byte[Pack.storedBytes(257)]));
    }

    private static List<Pack> pack(Device device, long[] blocks) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            return Packing.pack(stream, KEY, scratch.upload(Span.of(blocks)));
        }
    }
}
