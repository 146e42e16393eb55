package dev.gyre.tfhe.squash;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.runtime.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.TestDevices;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Moments;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SquasherTest {
    private static final SquashTestKeys TOY = SquashTestKeys.TOY;

    private static RealSquasher squasher(Device device, SquashTestKeys keys) {
        EvaluationKeys ordinary = keys.ordinary().evaluation();
        return (RealSquasher) Backend.of(device).squasher(ordinary.parameters(), () -> ordinary, keys::key);
    }

    private static int[] values(int count) {
        return IntStream.range(0, count).map(i -> (7 * i + 15) % 16).toArray();
    }

    private static long[] squash(Device device, Squasher squasher, long[] blocks, int count) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> squashed = scratch.allocate(LONG, (long) count * squasher.blockLongs());
            squasher.squash(stream, scratch.upload(Span.of(blocks)), squashed);
            return stream.readLongs(squashed);
        }
    }

    private static long[] squash(Device device, SquashTestKeys keys, int[] values) {
        return squash(device, squasher(device, keys), keys.ordinary().encrypt(1, values), values.length);
    }

    /** The noise lies between that of exact arithmetic and that of an FFT with 102.5 bits right. */
    private static void assertSquashed(SquashTestKeys keys, long[] squashed, int[] values) {
        assertThat(keys.decrypt(squashed)).isEqualTo(values);
        Moments noise = new Moments();
        for (int i = 0; i < values.length; i++) {
            // Moments takes words of 64 bits, so it is given the noise over 2^16.
            noise.add(keys.noise(squashed, i, values[i]).shiftRight(16).longValueExact());
        }
        double scale = Math.scalb(1.0, -2 * (64 + 16));
        double exact = keys.variance(Double.POSITIVE_INFINITY);
        System.out.printf(
                "squashed noise, %s: 2^%.2f, and 2^%.2f in exact arithmetic (%d samples)%n",
                keys.ordinary(), log4(noise.variance() / scale), log4(exact), values.length);
        noise.assertMatches("squashed noise", exact * scale, keys.variance(102.5) * scale);
    }

    private static double log4(double variance) {
        return Math.log(variance) / Math.log(4);
    }

    @OnEveryDevice
    void everyValueSurvivesWithTheNoiseOfTheory(Device device) {
        int[] values = values(device instanceof CudaDevice ? 2048 : 320);
        assertSquashed(TOY, squash(device, TOY, values), values);
    }

    @OnEveryDevice
    void multiBitKeysSquashThroughAClassicalKey(Device device) {
        SquashTestKeys keys = SquashTestKeys.of(TestKeys.toyMultiBit());
        assertThat(keys.decrypt(squash(device, keys, values(16)))).isEqualTo(values(16));
    }

    /** The CPU's few samples still hold the noise to within a bit. */
    @OnEveryDevice
    void realKeysLeaveNoiseNear2To64(Device device) {
        int[] values = values(device instanceof CudaDevice ? 4096 : 8);
        SquashTestKeys keys = SquashTestKeys.of(TestKeys.real());
        assertSquashed(keys, squash(device, keys, values), values);
    }

    @OnEveryDevice
    void aClearBlockGivesItsTableEntryWithNoNoise(Device device) {
        long[] blocks = new long[17 * Kernels.BLOCK_WORDS];
        for (int value = 0; value < 17; value++) {
            blocks[(value + 1) * Kernels.BLOCK_WORDS - 1] = Encoding.encode(value == 16 ? 19 : value);
        }
        long[] squashed = squash(device, squasher(device, TOY), blocks, 17);
        for (int value = 0; value < 17; value++) {
            assertThat(TOY.noise(squashed, value, value == 16 ? -3 : value)).isZero();
        }
    }

    @Test
    @Tag("gpu")
    void bothFormsOnTheGpuHaveTheNoiseOfTheory() {
        int[] values = values(300);
        try (CudaDevice device = TestDevices.gpu();
                CudaStream stream = device.stream();
                Scratch scratch = stream.scratch();
                Lease<FourierSquashKey> key = squasher(device, TOY).lease(stream)) {
            Span<Long> blocks = scratch.upload(Span.of(TOY.ordinary().encrypt(2, values)));
            Span<Integer> switched = scratch.allocate(INT, values.length * 17L);
            Span<Long> squashed = scratch.allocate(LONG, (long) values.length * Squashing.BLOCK_LONGS);
            Backend.of(device)
                    .kernels()
                    .keyswitch(stream, TOY.ordinary().evaluation().keyswitch(), blocks, switched);
            boolean roomToFuse = CudaRotation.fusedShare(device.properties(), 1 << 20) > 0;
            for (long fused : roomToFuse ? new long[] {0, 7, values.length} : new long[] {0}) {
                stream.zero(squashed);
                new CudaRotation(stream, key.value(), 16).run(switched, squashed, fused);
                assertSquashed(TOY, stream.readLongs(squashed), values);
            }
        }
    }

    @OnEveryDevice
    void theKeyIsConvertedOnceAndAgainAfterEviction(Device device) {
        // With n = 40, a GPU converts the key in two pieces, the second short.
        SquashTestKeys keys = SquashTestKeys.of(TestKeys.of(TestKeys.withDimension(TestKeys.TOY, "toy-40", 40)));
        int[] values = {9, 15};
        assertThat(keys.decrypt(squash(device, keys, values))).isEqualTo(values);
        assertThat(device.cache().isResident(keys.key().hash())).isTrue();
        long loads = device.cache().statistics().loads();
        long inUse = device.memory().statistics().inUse();

        assertThat(keys.decrypt(squash(device, keys, values))).isEqualTo(values);
        assertThat(device.cache().statistics().loads()).isEqualTo(loads);
        assertThat(device.memory().statistics().inUse()).isEqualTo(inUse);

        device.cache().clear();
        assertThat(device.cache().isResident(keys.key().hash())).isFalse();
        assertThat(keys.decrypt(squash(device, keys, values))).isEqualTo(values);
    }

    @OnEveryDevice
    void sizesThatDoNotFitAreRefused(Device device) {
        Squasher squasher = squasher(device, TOY);
        assertThat(squash(device, squasher, new long[0], 0)).isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> squash(device, squasher, new long[Kernels.BLOCK_WORDS], 2))
                .withMessageContaining("does not squash to");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> squash(
                        device,
                        Backend.of(device).squasher(Parameters.DEFAULT, TestKeys.real()::evaluation, TOY::key),
                        new long[Kernels.BLOCK_WORDS],
                        1))
                .withMessageContaining("16 bits does not fit");
    }

    @Test
    void theSimulationKeepsValuesAndRefusesWhatWouldFail() {
        Squasher simulated = new SimulatedSquasher(1);
        try (Device host = HostDevice.open()) {
            long[] squashed = squash(host, simulated, new long[] {5, Encoding.encode(15), 0, Encoding.encode(2)}, 2);
            assertThat(SimulatedSquasher.value(squashed, 0)).isEqualTo(15);
            assertThat(SimulatedSquasher.value(squashed, 2)).isEqualTo(2);
            for (long[] block : new long[][] {{6, 0}, {1, Encoding.encode(16)}}) {
                assertThatThrownBy(() -> squash(host, simulated, block, 1), Arrays.toString(block))
                        .rootCause()
                        .hasMessageContaining("unsound circuit");
            }
        }
    }
}
