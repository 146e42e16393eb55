package dev.gyre.tfhe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.device.CompactExpansion;
import dev.gyre.tfhe.kernel.Rig;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactPublicKeyTest {
    private static final SecretKeys SECRET = TestKeys.toy().secret();
    private static final TUniform NOISE = SECRET.parameters().glweNoise();
    private static final SeededRows SEEDED = CompactPublicKey.generate(SECRET.large(), NOISE, TestKeys.random(1));
    private static final CompactPublicKey KEY = CompactPublicKey.expand(SEEDED, NOISE);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2047, 2048, 2049, 4100})
    void aListExpandsToBlocksUnderTheSecret(int count) {
        byte[] values = new byte[count];
        IntStream.range(0, count).forEach(i -> values[i] = (byte) (i % 13));
        CompactBlocks list = KEY.encrypt(values, TestKeys.random(count + 2));
        long[] phases = list.phases(SECRET.large());
        assertThat(IntStream.range(0, count)).allMatch(i -> Encoding.decode(phases[i]) == values[i]);

        int first = Math.max(0, count - 9);
        long[] blocks = new long[(count - first) * 2049];
        list.expand(first, count - first, MemorySegment.ofArray(blocks));
        for (int i = first; i < count; i++) {
            assertThat(SECRET.large().phase(blocks, (i - first) * 2049)).isEqualTo(phases[i]);
        }
    }

    @OnEveryDevice
    void slicesExpandOnADeviceToTheSameBlocks(Device device) {
        CompactBlocks list = KEY.encrypt(new byte[4200], TestKeys.random(4));
        long[] phases = list.phases(SECRET.large());
        try (Rig rig = Rig.on(device);
                Scratch scratch = rig.stream().scratch()) {
            for (int[] range : new int[][] {{0, 1}, {2047, 2049}, {2048, 2049}, {1990, 4199}, {4200, 4200}}) {
                int count = range[1] - range[0];
                CompactBlocks slice = list.slice(range[0], 4200 - range[0]).slice(0, count);
                Span<Long> masks = scratch.upload(Span.of(ElementType.LONG, slice.masks()));
                Span<Long> bodies = scratch.upload(Span.of(ElementType.LONG, slice.bodies()));
                long[] blocks = rig.blocks(
                        count, out -> CompactExpansion.expand(rig.stream(), slice.firstTurn(), masks, bodies, out));
                assertThat(IntStream.range(0, count)
                                .mapToLong(i -> SECRET.large().phase(blocks, i * 2049))
                                .toArray())
                        .isEqualTo(Arrays.copyOfRange(phases, range[0], range[1]))
                        .isEqualTo(slice.phases(SECRET.large()));
            }
        }
    }

    /**
     * A block's noise is its body's own, the key's times d random bits, and the mask's times the secret. Blocks of one
     * list share most of it, so each sample has a key and a list of its own.
     */
    @Test
    void aBlocksNoiseIsTheorysAndFarBelowABootstraps() {
        Moments errors = new Moments();
        SecretRandom random = TestKeys.random(5);
        for (int i = 0; i < 1000; i++) {
            CompactPublicKey key =
                    CompactPublicKey.expand(CompactPublicKey.generate(SECRET.large(), NOISE, random), NOISE);
            errors.add(key.encrypt(new byte[2048], random).phases(SECRET.large())[2 * i]);
        }
        double theory = (1 + 2048 / 2.0 + NoiseModel.weight(SECRET.large())) * NOISE.variance();
        System.out.printf("public-key blocks: %s; theory %.4e%n", errors, theory);
        errors.assertMatches("a public-key block", theory, theory);
        SecretKeys real = TestKeys.real().secret();
        assertThat(errors.varianceAtMost()).isLessThan(1e-12 * new NoiseModel(real).bootstrap(real.small()));
    }

    @Test
    void theKeyCarriesItsNoise() {
        long[] reversed = IntStream.range(0, 2048)
                .mapToLong(j -> SECRET.large().bit(2047 - j))
                .toArray();
        Moments.assertNoise(SEEDED.phases(new GlweSecret(BinarySecret.of(reversed), SEEDED.shape())), 0, NOISE);
    }

    /** Under the key A = B = 0 a list is its noise; under A = 2^40 its mask also shows the random bits. */
    @Test
    void everyMaskHasNoiseAndRandomBitsOfItsOwn() {
        long[] words = new long[4096];
        words[0] = 1L << 40;
        CompactBlocks list = new CompactPublicKey(words, NOISE).encrypt(new byte[4096], TestKeys.random(3));
        long[] masks = list.masks().toArray(ValueLayout.JAVA_LONG);
        Moments.assertNoise(masks, 24, NOISE);
        Moments.assertNoise(list.bodies().toArray(ValueLayout.JAVA_LONG), 0, NOISE);
        long[] bits =
                Arrays.stream(masks).map(word -> (word + (1L << 39)) >> 40).toArray();
        assertThat(Arrays.stream(bits).sum()).isBetween(1920L, 2176L);
        assertThat(Arrays.copyOf(bits, 2048)).isNotEqualTo(Arrays.copyOfRange(bits, 2048, 4096));
    }

    @Test
    void aListWithTooFewMasksIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new CompactBlocks(2048, new long[2048], new long[2049]))
                .withMessageContaining("2049 blocks");
    }
}
