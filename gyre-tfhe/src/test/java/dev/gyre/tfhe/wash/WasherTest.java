package dev.gyre.tfhe.wash;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.NoiseModel;
import dev.gyre.tfhe.TUniform;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Washing keeps values, and its noise is what docs/cryptography.md reckons with. */
class WasherTest {
    /** The largest variances that {@code NoiseTest} allows: of a bootstrap's output under either profile, and of its input. */
    private static final double OUTPUT = 1.85e-9, INPUT = 1.42e-6;

    /** What a bit's noise stays within. */
    private static final double BOUND = 13.2 * Math.sqrt(OUTPUT);

    private static BootstrapWasher washer(Device device, TestKeys keys) {
        TUniform noise = keys.parameters().glweNoise();
        CompactPublicKey key = CompactPublicKey.expand(
                CompactPublicKey.generate(keys.secret().large(), noise, TestKeys.random(1)), noise);
        return new BootstrapWasher(
                Backend.of(device).evaluator(keys.parameters(), keys::evaluation), () -> key, TestKeys.random(2));
    }

    /** On a torus from -1/2 to 1/2. */
    private static double[] phases(TestKeys keys, long[] blocks) {
        return IntStream.range(0, blocks.length / BLOCK_WORDS)
                .mapToDouble(i -> keys.secret().large().phase(blocks, i * BLOCK_WORDS) * 0x1p-64)
                .toArray();
    }

    @Test
    void theFloodFitsTheMarginAndTheRoundsSuffice() {
        assertThat(NoiseModel.log2Failure(0, INPUT, 0.25 - Washer.FLOOD)).isLessThan(-128);
        assertThat(NoiseModel.log2Failure(0, OUTPUT, BOUND)).isLessThan(-128);
        double round = Math.log(BOUND / Washer.FLOOD) / Math.log(2);
        assertThat(Washer.ROUNDS * round).isLessThan(-51.9);
        assertThat((Washer.ROUNDS - 1) * round).isGreaterThan(-45);
    }

    @Test
    void zerosAreFloodedEvenlyAndShareNoMask() {
        TestKeys keys = TestKeys.toy();
        try (HostDevice host = HostDevice.open()) {
            int count = 1_000;
            long[] zeros = washer(host, keys).floodedZeros(count);
            double[] noise = phases(keys, zeros);
            Arrays.sort(noise);
            for (int i = 0; i < count; i++) {
                // Kolmogorov's test, at a level of 0.1%.
                assertThat((noise[i] / Washer.FLOOD + 1) / 2).isCloseTo((i + 0.5) / count, within(0.062));
            }
            assertThat(-noise[0]).isBetween(0.228, Washer.FLOOD + 1e-9);
            assertThat(noise[count - 1]).isBetween(0.228, Washer.FLOOD + 1e-9);
            assertThat(Arrays.stream(zeros, 0, 20 * BLOCK_WORDS)
                            .map(Math::abs)
                            .distinct()
                            .count())
                    .isEqualTo(20 * BLOCK_WORDS);
        }
    }

    /** The inputs differ in their noise by half of all that a block can bear. */
    @OnEveryDevice
    void valuesStayAndTheirNoiseIsForgotten(Device device) {
        boolean gpu = device instanceof CudaDevice;
        TestKeys keys = gpu ? TestKeys.real() : TestKeys.toy();
        int[] values = IntStream.range(0, gpu ? 4_096 : 64).map(i -> i / 2 % 4).toArray();
        long[] blocks = keys.encrypt(3, values);
        for (int i = 0; i < values.length; i += 2) {
            blocks[(i + 1) * BLOCK_WORDS - 1] += 1L << 57;
        }
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> span = scratch.allocate(LONG, blocks.length);
            stream.upload(Span.of(blocks), span);
            washer(device, keys).wash(stream, span);
            long[] washed = stream.readLongs(span);
            assertThat(keys.decrypt(washed)).isEqualTo(values);
            double[] phases = phases(keys, washed);
            double squares = 0, difference = 0;
            for (int i = 0; i < values.length; i++) {
                double error = phases[i] - values[i] / 32.0;
                squares += error * error;
                difference += i % 2 == 0 ? error : -error;
            }
            assertThat(squares / values.length).isLessThan(OUTPUT);
            assertThat(Math.abs(difference)).isLessThan(4 * Math.sqrt(squares));
        }
    }

    /** One round under real keys, with the flood at its two ends. */
    @Tag("full")
    @OnEveryDevice
    void aRoundGivesSignsWithABootstrapsNoise(Device device) {
        TestKeys keys = TestKeys.real();
        int count = device instanceof CudaDevice ? 8_192 : 96;
        long[] blocks = keys.encrypt(4, new int[2 * count]);
        for (int i = 0; i < count; i++) {
            double phase = (i % 2 == 0 ? 0.25 : -0.25) + (i % 4 < 2 ? Washer.FLOOD : -Washer.FLOOD);
            blocks[(i + 1) * BLOCK_WORDS - 1] += (long) (phase * 0x1p64);
        }
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> span = scratch.allocate(LONG, blocks.length);
            stream.upload(Span.of(blocks), span);
            washer(device, keys)
                    .evaluator()
                    .run(stream, span, Layer.of(Gate.lookup(count, 0, BootstrapWasher.sign(8), count)));
            double[] phases = phases(keys, stream.readLongs(span));
            double[] errors = IntStream.range(0, count)
                    .mapToDouble(i -> Math.abs(phases[count + i] - (i % 2 == 0 ? 0.25 : -0.25)))
                    .toArray();
            double variance = Arrays.stream(errors).map(error -> error * error).sum() / count;
            System.out.printf("a sign's variance is %.3g, in %d bootstraps%n", variance, count);
            assertThat(Arrays.stream(errors).max().orElseThrow()).isLessThan(BOUND / 2);
            assertThat(variance).isBetween(OUTPUT / 4, OUTPUT);
        }
    }
}
