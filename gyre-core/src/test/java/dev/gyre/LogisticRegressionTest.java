package dev.gyre;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.TestDevices;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The example of docs/linear-models.md, on made-up standardised features. It prints its time. */
class LogisticRegressionTest {
    private static final int FEATURES = 30;

    @Test
    void scoresTwoHundredRows() {
        score(200);
    }

    @Test
    @Tag("gpu")
    void scoresTenThousandRowsOnAGpu() {
        try (Device _ = TestDevices.gpu()) {
            score(10_000);
        }
    }

    private static void score(int count) {
        SplittableRandom random = new SplittableRandom(8);
        double[][] weights = {random.doubles(FEATURES, -2, 2).toArray()};
        double[] biases = {-0.3};
        double[][] rows = new double[count][FEATURES];
        for (double[] row : rows) {
            Arrays.setAll(row, _ -> Math.clamp(random.nextGaussian(), -6, 6));
        }
        ClientKey client = TestKeys.real();
        ServerKey serverKey = client.serverKey();
        long start = System.nanoTime();

        // Both sides know the features' step and range.
        Quantizer featureStep = Quantizer.covering(6.0, 12);

        // The server rounds its model, and proves that every score will decrypt.
        Quantizer weightStep = Quantizer.covering(2.0, 12);
        LinearModel model = LinearModel.quantize(weights, biases, weightStep, featureStep);
        WideType type = model.inputType(featureStep.quantize(-6.0), featureStep.quantize(6.0));

        // The owner encrypts.
        WideMatrix features = client.encrypt(type, featureStep.quantize(rows));

        WideMatrix scores;
        try (Engine engine = Engine.open(serverKey)) {
            scores = engine.run(model, features);
        }

        // The owner decrypts, and applies the sigmoid.
        long[][] clear = client.decryptLongs(scores);
        Quantizer scoreStep = weightStep.times(featureStep);
        double probability = 1 / (1 + Math.exp(-scoreStep.restore(clear[0][0])));

        System.out.printf(
                "%d rows encrypted, scored and decrypted in %.3f s%n", count, (System.nanoTime() - start) / 1e9);
        assertThat(clear)
                .isDeepEqualTo(Arrays.stream(featureStep.quantize(rows))
                        .map(model::evaluate)
                        .toArray(long[][]::new));
        for (int r = 0; r < count; r++) {
            assertThat(scoreStep.restore(clear[r][0])).isCloseTo(logit(weights[0], biases[0], rows[r]), within(0.05));
        }
        assertThat(probability).isCloseTo(1 / (1 + Math.exp(-logit(weights[0], biases[0], rows[0]))), within(0.01));
    }

    private static double logit(double[] weights, double bias, double[] row) {
        return bias
                + IntStream.range(0, FEATURES)
                        .mapToDouble(f -> weights[f] * row[f])
                        .sum();
    }
}
