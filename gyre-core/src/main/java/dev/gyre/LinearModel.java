package dev.gyre;

import dev.gyre.internal.linear.Proof;
import dev.gyre.internal.linear.Weights;

/**
 * Clear whole-number weights and biases: score {@code o} of a row is {@code biases[o]} plus the sum of {@code
 * weights[o][f] * row[f]}. An {@link Engine} runs it on a {@link WideMatrix} with no bootstraps. It is immutable.
 *
 * <p>This hides the features, and <em>not the model</em>: whoever sees one encrypted row and its encrypted result can
 * work out the weights from their masks, with no key.
 */
public final class LinearModel {
    private final Weights weights;

    private LinearModel(Weights weights) {
        this.weights = weights;
    }

    /**
     * A model with a row of weights and a bias for each score. It has up to 65,536 features and as many scores.
     *
     * @throws GyreException if the rows differ in length, or in number from the biases
     */
    public static LinearModel of(long[][] weights, long[] biases) {
        return new LinearModel(new Weights(weights, biases));
    }

    /** A real model, rounded, for features in steps of {@code featureStep}. See {@link Quantizer#times}. */
    public static LinearModel quantize(
            double[][] weights, double[] biases, Quantizer weightStep, Quantizer featureStep) {
        return of(weightStep.quantize(weights), weightStep.times(featureStep).quantize(biases));
    }

    /** The length of a row of features. */
    public int features() {
        return weights.features();
    }

    /** How many scores a row gives. */
    public int scores() {
        return weights.scores();
    }

    /**
     * The type to encrypt features from {@code min} to {@code max} in. It has the fewest message bits that hold every
     * possible score, and it is proved that noise cannot reach them, even in the worst case.
     *
     * @throws GyreException if there is no such type, saying what would fit
     */
    public WideType inputType(long min, long max) {
        return Proof.inputType(weights, min, max);
    }

    /**
     * The scores of a clear row: exactly what an encrypted run decrypts to.
     *
     * @throws GyreException if the row has another length, or a score is no {@code long}
     */
    public long[] evaluate(long... row) {
        return weights.evaluate(row);
    }

    Weights weights() {
        return weights;
    }

    @Override
    public String toString() {
        return "LinearModel[" + features() + " features, " + scores() + " scores]";
    }
}
