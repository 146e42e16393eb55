package dev.gyre.tfhe.kernel;

import static dev.gyre.tfhe.Moments.CONFIDENCE;
import static dev.gyre.tfhe.NoiseModel.MAX_VARIANCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.TestDevices;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.ModulusSwitch;
import dev.gyre.tfhe.Moments;
import dev.gyre.tfhe.NoiseModel;
import dev.gyre.tfhe.TestKeys;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Measures each real kernel's noise under the real parameters, holds it against theory, and derives the failure
 * probability of a bootstrap. All samples are seeded.
 *
 * <p>The default parameters leave a margin of about 1% in variance, which only a GPU's sample resolves directly. The
 * small samples measure the two terms that depend on a kernel's arithmetic, a fifth of the whole, and take the modulus
 * switch's from theory: {@link StepConformanceTest} pins its correction and its rounding, and its errors are uniform.
 */
class NoiseTest {
    private static final double HALF_STEP = 1.0 / 8192;

    @OnEveryDevice
    void defaultKeysFailLessOftenThanTwoToTheMinus128(Device device) {
        Rig.forEach(device, rig -> {
            assertByParts(
                    rig,
                    TestKeys.real(),
                    TestKeys.real().evaluation().keyswitch(),
                    rig.isGpu() ? 16_384 : 768,
                    rig.isGpu() ? 2 : 32);
        });
    }

    @OnEveryDevice
    void multiBitKeysFailLessOftenThanTwoToTheMinus128(Device device) {
        Rig.forEach(device, rig -> {
            assertByParts(
                    rig,
                    TestKeys.realMultiBit(),
                    TestKeys.realMultiBit().evaluation().keyswitch(),
                    rig.isGpu() ? 4096 : 128,
                    rig.isGpu() ? 2 : 16);
        });
    }

    @OnEveryDevice
    void thePlainSwitchDoesNotPass(Device device) {
        KeyswitchKey key = TestKeys.real().evaluation().keyswitch();
        KeyswitchKey plain =
                new KeyswitchKey(key.inputDimension(), key.decomposition(), ModulusSwitch.PLAIN, key.rows());
        try (Rig rig = Rig.on(device)) {
            NoiseSample sample = NoiseSample.take(rig, TestKeys.real(), plain, 64, 32);
            Moments total = sample.total();
            double least = total.variance() - Moments.TOLERANCE * total.varianceError();
            assertThat(NoiseModel.log2Failure(0, least, NoiseModel.HALF_BOX)).isGreaterThan(-100);
            assertThatThrownBy(() -> assertTheory(sample, TestKeys.real(), ModulusSwitch.CENTRED))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContaining("after the modulus switch");
            assertTheory(sample, TestKeys.real(), ModulusSwitch.PLAIN);
        }
    }

    @Test
    @Tag("full")
    void aLargerSampleOnTheCpu() {
        try (Device device = HostDevice.open();
                Rig rig = Rig.on(device)) {
            assertByParts(rig, TestKeys.real(), TestKeys.real().evaluation().keyswitch(), 4096, 16);
            assertByParts(
                    rig,
                    TestKeys.realMultiBit(),
                    TestKeys.realMultiBit().evaluation().keyswitch(),
                    1024,
                    16);
        }
    }

    @Test
    @Tag("gpu")
    void aLargeSampleOnTheGpuNeedsNoTheory() {
        assertDirectly(TestKeys.real(), 1 << 20);
    }

    @Test
    @Tag("gpu")
    void aLargeMultiBitSampleOnTheGpuNeedsNoTheory() {
        assertDirectly(TestKeys.realMultiBit(), 1 << 16);
    }

    private static void assertByParts(Rig rig, TestKeys keys, KeyswitchKey key, int bootstraps, int uses) {
        NoiseSample sample = measure(rig, keys, key, bootstraps, uses);
        Moments bootstrap = sample.bootstrap();
        Moments keyswitch = sample.keyswitch();
        int worst = Gate.MAX_NOISE;
        double variance = worst * worst * bootstrap.variance()
                + keyswitch.variance()
                + new NoiseModel(keys.secret()).modulusSwitch(key.modulusSwitch());
        assertFailure(
                "by parts",
                worst * bootstrap.mean() + keyswitch.mean() + offCentre(key.modulusSwitch()),
                Math.hypot(worst * bootstrap.meanError(), keyswitch.meanError()),
                variance,
                Math.hypot(worst * worst * bootstrap.varianceError(), keyswitch.varianceError()));
    }

    private static void assertDirectly(TestKeys keys, int bootstraps) {
        try (Device device = TestDevices.gpu();
                Rig rig = Rig.on(device)) {
            Moments total = measure(rig, keys, keys.evaluation().keyswitch(), bootstraps, 1)
                    .total();
            assertFailure("directly", total.mean(), total.meanError(), total.variance(), total.varianceError());
        }
    }

    private static NoiseSample measure(Rig rig, TestKeys keys, KeyswitchKey key, int bootstraps, int uses) {
        NoiseSample sample = NoiseSample.take(rig, keys, key, bootstraps, uses);
        NoiseModel model = new NoiseModel(keys.secret());
        BinarySecret small = keys.secret().small();
        System.out.printf(
                "%s keys on %s%n  bootstrap: %s; exact %.4e, FFT at most %.2e%n  keyswitch: %s; theory %.4e%n"
                        + "  total:     %s; modulus switch alone %.4e%n",
                keys,
                rig.name(),
                sample.bootstrap(),
                model.bootstrap(small),
                model.fftAllowance(small),
                sample.keyswitch(),
                model.keyswitch(),
                sample.total(),
                model.modulusSwitch(key.modulusSwitch()));
        assertTheory(sample, keys, key.modulusSwitch());
        return sample;
    }

    private static void assertTheory(NoiseSample sample, TestKeys keys, ModulusSwitch modulusSwitch) {
        NoiseModel model = new NoiseModel(keys.secret());
        double exact = model.bootstrap(keys.secret().small());
        double rounded = exact + model.fftAllowance(keys.secret().small());
        sample.bootstrap().assertMatches("a bootstrap's output", exact, rounded);
        // One key's 8,192 or more noise samples have a mean square that strays from theory's by about 1%.
        sample.keyswitch()
                .assertMatches(
                        "the keyswitch", model.keyswitchBias(), 0.97 * model.keyswitch(), 1.03 * model.keyswitch());

        Moments total = sample.total();
        double expected = Gate.MAX_NOISE * Gate.MAX_NOISE * sample.bootstrap().variance()
                + sample.keyswitch().variance()
                + model.modulusSwitch(modulusSwitch);
        assertThat(total.variance())
                .as("variance after the modulus switch")
                .isCloseTo(expected, within(Moments.TOLERANCE * total.varianceError()));
        assertThat(total.mean())
                .as("mean after the modulus switch")
                .isCloseTo(
                        offCentre(modulusSwitch)
                                + Gate.MAX_NOISE * sample.bootstrap().mean(),
                        within(model.keyswitchBias() + Moments.TOLERANCE * total.meanError()));
    }

    /** The plain switch aims at a value's own position, which is half a step above the centre of its box. */
    private static double offCentre(ModulusSwitch modulusSwitch) {
        return modulusSwitch == ModulusSwitch.PLAIN ? HALF_STEP : 0;
    }

    private static void assertFailure(
            String how, double mean, double meanError, double variance, double varianceError) {
        double most = variance + CONFIDENCE * varianceError;
        double log2 = NoiseModel.log2Failure(Math.abs(mean) + CONFIDENCE * meanError, most, NoiseModel.HALF_BOX);
        System.out.printf(
                "  %s: variance %.4e, failure 2^%.1f; at 99%% confidence at most %.4e and 2^%.1f%n",
                how, variance, NoiseModel.log2Failure(mean, variance, NoiseModel.HALF_BOX), most, log2);
        assertThat(most).as("variance, at most").isLessThanOrEqualTo(MAX_VARIANCE);
        assertThat(log2).as("log2 of the failure probability, at most").isLessThanOrEqualTo(-128);
    }
}
