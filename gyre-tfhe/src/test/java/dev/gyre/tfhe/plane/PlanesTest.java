package dev.gyre.tfhe.plane;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static dev.gyre.tfhe.plane.PlaneCipher.ROUNDING_VARIANCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.Moments;
import dev.gyre.tfhe.NoiseModel;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.TUniform;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanesTest {
    private static final SecretKeys SECRET = SecretKeys.generate(Parameters.DEFAULT, TestKeys.random(1));
    private static final TUniform NOISE = Parameters.DEFAULT.glweNoise();
    private static final CompactPublicKey PUBLIC = publicKey(TestKeys.random(2));
    private static final long[] VALUES =
            new SplittableRandom(3).longs(4200, 0, 32).toArray();
    private static final int[][] SLICES = {{0, 1}, {0, 100}, {2040, 17}, {2048, 5}, {4090, 110}, {4200, 0}};

    private static CompactPublicKey publicKey(SecretRandom random) {
        return CompactPublicKey.expand(CompactPublicKey.generate(SECRET.large(), NOISE, random), NOISE);
    }

    private static List<Planes> everyForm(int rows) {
        Planes.Source source = Planes.Source.of(VALUES);
        return List.of(
                PlaneCipher.encrypt(SECRET, 5, rows, source, TestKeys.random(4)),
                PlaneCipher.encrypt(PUBLIC, 5, rows, source, TestKeys.random(5)),
                Planes.clear(5, 1, rows, source));
    }

    private static PlaneKernels kernels(Device device) {
        return device instanceof CudaDevice ? PlaneKernels.cuda() : PlaneKernels.host();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 100, 2048, 2049, 4200})
    void everyFormDecryptsAndStoresOnlyTheRowsThatExist(int rows) {
        byte[] expected = new byte[5 * rows];
        for (int i = 0; i < expected.length; i++) {
            expected[i] = (byte) (VALUES[i / 5] >> (i % 5) & 1);
        }
        for (Planes planes : everyForm(rows)) {
            assertThat(decrypt(SECRET, planes)).isEqualTo(expected);
            assertThat(planes.bodies().byteSize()).isEqualTo(6L * 5 * planes.scales() * rows);
        }
    }

    @Test
    void anotherKeyFindsNoBits() {
        SecretKeys other = SecretKeys.generate(Parameters.DEFAULT, TestKeys.random(6));
        assertThat(decrypt(other, everyForm(100).getFirst())).containsOnly(PlaneCipher.NOT_A_BIT);
    }

    @OnEveryDevice
    void aDeviceExpandsEachRowToItsCoefficientAndScale(Device device) {
        try (Stream stream = device.stream()) {
            for (Planes all : everyForm(4200)) {
                for (int[] range : SLICES) {
                    Planes planes = all.slice(range[0], range[1]);
                    int stride = planes.count() + 1;
                    long[] expected = new long[planes.stripes() * stride * Planes.WORDS];
                    for (int number = 0; number < planes.stripes() * stride; number++) {
                        if (number % stride < planes.count()) {
                            MemorySegment at = MemorySegment.ofArray(expected).asSlice(8L * number * Planes.WORDS);
                            planes.expand(number / stride, number % stride, at);
                        }
                    }
                    try (Scratch scratch = stream.scratch()) {
                        Span<Long> words = scratch.allocate(LONG, expected.length);
                        stream.zero(words);
                        kernels(device).load(stream, planes, words, stride);
                        assertThat(Arrays.mismatch(stream.readLongs(words), expected))
                                .isEqualTo(-1);
                    }
                    assertRowsInPlace(planes, range[0], expected, stride);
                }
            }
        }
    }

    private static void assertRowsInPlace(Planes planes, int first, long[] words, int stride) {
        for (int number = 0; number < planes.stripes() * planes.count(); number++) {
            int stripe = number / planes.count();
            int plane = number % planes.count();
            int at = (stripe * stride + plane) * Planes.WORDS;
            long[] phase = SECRET.glwe().phase(Arrays.copyOfRange(words, at, at + Planes.WORDS));
            for (int j = 0; j < 2048; j++) {
                int row = (first / 2048 + stripe) * 2048 + (Integer.reverse(j) >>> 21);
                long error = row >= first && row < first + planes.rows()
                        ? (phase[j] - ((VALUES[row] >> (plane % 5) & 1) << (plane < 5 ? 38 : 51))) >> 26
                        : words[at + 2048 + j];
                if (error != 0 && error != -1) {
                    throw new AssertionError("row " + row + " of plane " + plane + " is wrong");
                }
            }
        }
    }

    @OnEveryDevice
    void aDeviceMakesTheBlocksOfAnySlice(Device device) {
        for (Planes all : everyForm(4200)) {
            for (int[] range : SLICES) {
                long[] blocks = blocks(device, kernels(device), all.slice(range[0], range[1]));
                assertThat(SECRET.decrypt(MemorySegment.ofArray(blocks))).isEqualTo(digits(range[0], range[1]));
            }
        }
        if (device instanceof HostDevice) {
            Planes planes = Planes.clear(5, 2, 4200, Planes.Source.of(VALUES)).slice(7, 4100);
            long[] blocks = blocks(device, PlaneKernels.simulated(), planes);
            assertThat(SimulatedKernels.values(MemorySegment.ofArray(blocks))).isEqualTo(digits(7, 4100));
        }
    }

    /**
     * Blocks have 5 x 2^42 times a plane's variance. The rows of a plane under a public key share most of their noise,
     * so each sample is a pair of planes of its own, and the key changes often.
     */
    @OnEveryDevice
    void aBlocksNoiseIsTheorysAndFarBelowABootstraps(Device device) {
        SecretRandom random = TestKeys.random(7);
        Planes.Source ones = (_, _) -> 1;
        double stored = NOISE.variance() + ROUNDING_VARIANCE;
        assertBlockNoise(device, "client", stored, 1, () -> PlaneCipher.encrypt(SECRET, 20, 200, ones, random));
        assertBlockNoise(
                device,
                "public",
                stored * (1 + NoiseModel.weight(SECRET.large())) + 1024 * NOISE.variance(),
                100,
                () -> PlaneCipher.encrypt(publicKey(random), 20, 1, ones, random));
    }

    private static void assertBlockNoise(Device device, String key, double plane, int runs, Supplier<Planes> planes) {
        Moments errors = new Moments();
        for (int run = 0; run < runs; run++) {
            long[] blocks = blocks(device, kernels(device), planes.get());
            for (int at = 0; at < blocks.length; at += BLOCK_WORDS) {
                errors.add(SECRET.large().phase(blocks, at) - Encoding.encode(3));
            }
        }
        double theory = 5 * 0x1p42 * plane;
        System.out.printf("blocks from planes under the %s key: %s; theory %.4e%n", key, errors, theory);
        errors.assertMatches("a block from planes", theory, theory);
        assertThat(errors.varianceAtMost()).isLessThan(0.002 * new NoiseModel(SECRET).bootstrap(SECRET.small()));
    }

    /** Under the key A = 2^40, B = 0 a mask shows its r and its noise, and a body its own noise. */
    @Test
    void everyPublicPlaneHasRandomnessOfItsOwn() {
        long[] key = new long[4096];
        key[0] = 1L << 40;
        Planes planes = PlaneCipher.encrypt(new CompactPublicKey(key, NOISE), 5, 2048, (_, _) -> 0, TestKeys.random(8));
        long[][] rs = new long[10][];
        Moments noise = new Moments();
        for (int plane = 0; plane < 10; plane++) {
            long[] words = new long[Planes.WORDS];
            planes.expand(0, plane, MemorySegment.ofArray(words));
            Arrays.stream(words).forEach(word -> noise.add(word << 24 >> 24));
            rs[plane] = Arrays.stream(words, 0, 2048)
                    .map(word -> (word + (1L << 39)) >> 40)
                    .toArray();
            assertThat(Arrays.stream(rs[plane]).sum()).isBetween(-128L, 128L);
            assertThat(Arrays.stream(rs[plane]).map(Math::abs).sum()).isBetween(930L, 1120L);
        }
        assertThat(Arrays.stream(rs).map(Arrays::toString)).doesNotHaveDuplicates();
        // With nothing else in the low bits, a sample rounds to -2 to 2 stored units, the ends half as often.
        noise.assertMatches("a stored word", 1.5 * 0x1p-96, 1.5 * 0x1p-96);
    }

    private static byte[] digits(int first, int rows) {
        byte[] digits = new byte[3 * rows];
        for (int i = 0; i < digits.length; i++) {
            digits[i] = (byte) (VALUES[first + i / 3] >> (2 * (i % 3)) & 3);
        }
        return digits;
    }

    private static long[] blocks(Device device, PlaneKernels kernels, Planes planes) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            int words = kernels instanceof SimulatedPlaneKernels ? SimulatedKernels.BLOCK_WORDS : BLOCK_WORDS;
            Span<Long> blocks = scratch.allocate(LONG, (long) planes.rows() * planes.digits() * words);
            kernels.blocks(stream, planes, blocks);
            return stream.readLongs(blocks);
        }
    }

    private static byte[] decrypt(SecretKeys keys, Planes planes) {
        return PlaneCipher.decode(planes, PlaneCipher.phases(keys, planes));
    }
}
