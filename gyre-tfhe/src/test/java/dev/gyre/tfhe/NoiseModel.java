package dev.gyre.tfhe;

import java.util.stream.IntStream;

/**
 * What theory says of each step's noise, as a variance on a torus of length 1. Where it depends on how many bits of a
 * secret are set, the model counts them in the keys at hand.
 */
public record NoiseModel(SecretKeys keys) {
    /** Half the distance between two values: an error this large reads the wrong entry of a table. */
    public static final double HALF_BOX = 1.0 / 64;

    /** The largest variance with which an error of mean zero stays in its box but for a chance of 2^-128. */
    public static final double MAX_VARIANCE = 1.42e-6;

    /** The variance of rounding to the top {@code bits} bits. */
    public static double rounding(int bits) {
        return Math.scalb(1.0, -2 * bits) / 12;
    }

    /** The mean square of the digits of a uniform word, summed over the levels. */
    public static double digitSquares(Decomposition decomposition) {
        return decomposition.levels() * (Math.scalb(1.0, 2 * decomposition.baseLog()) + 2) / 12;
    }

    public static long weight(BinarySecret secret) {
        return IntStream.range(0, secret.length()).mapToLong(secret::bit).sum();
    }

    /** The output of a blind rotation in exact arithmetic, when {@code input} is the secret that it starts from. */
    public double bootstrap(BinarySecret input) {
        Parameters p = keys.parameters();
        // A classical step keeps its rounding error only where its bit is set; a multi-bit step always does.
        long roundedSteps = p.groupSize() == 1 ? weight(input) : input.length() / p.groupSize();
        return productSquares(input) * p.glweNoise().variance()
                + roundedSteps
                        * (1 + weight(keys.large()))
                        * rounding(p.bootstrap().bits());
    }

    /**
     * The most that a double-precision FFT may add to it. Three transforms of log2(N) levels each add half a unit of
     * relative variance 2^-106 a level to a product; the key's words have variance 1/12; and the secret multiplies
     * what lands in the mask.
     */
    public double fftAllowance(BinarySecret input) {
        int levels = Integer.numberOfTrailingZeros(keys.parameters().glwe().polynomialSize());
        return 1.5 * levels * Math.scalb(1.0, -106) * productSquares(input) / 12 * (1 + weight(keys.large()));
    }

    /** The sum of the squares of all digits that multiply key words into one coefficient. */
    private double productSquares(BinarySecret input) {
        Parameters p = keys.parameters();
        long ggsws = p.groupSize() == 1 ? input.length() : (long) (input.length() / p.groupSize()) << p.groupSize();
        return ggsws * p.glwe().words() * digitSquares(p.bootstrap());
    }

    /** What the keyswitch adds: the key's noise times the digits, and the bits that the digits drop. */
    public double keyswitch() {
        Parameters p = keys.parameters();
        return p.glwe().maskWords() * digitSquares(p.keyswitch()) * p.lweNoise().variance()
                + weight(keys.large()) * rounding(p.keyswitch().bits());
    }

    /**
     * The most that the keyswitch of a bootstrapped block is biased. The block's words come from doubles, so they lie on
     * a grid and meet the keyswitch's ties often. Those round up, which adds half a step of the grid to the mean word.
     */
    public double keyswitchBias() {
        int steps = keys.small().length() / keys.parameters().groupSize();
        double productSize = Math.sqrt(productSquares(keys.small()) / steps / 12);
        return weight(keys.large()) * Math.ulp(productSize) / 2;
    }

    /**
     * What the modulus switch adds: a rounding for the body, and one for each group that is not all zeros. With the
     * centred switch every mask word counts, but with weight 1/2, whatever the secret is.
     */
    public double modulusSwitch(ModulusSwitch modulusSwitch) {
        Parameters p = keys.parameters();
        int g = p.groupSize();
        double roundings = modulusSwitch == ModulusSwitch.CENTRED
                ? p.lweDimension() / 4.0
                : IntStream.range(0, p.lweDimension() / g)
                        .filter(group ->
                                IntStream.range(0, g).anyMatch(b -> keys.small().bit(group * g + b) == 1))
                        .count();
        return (1 + roundings) * rounding(64 - ModulusSwitch.stepLog(p.glwe().polynomialSize()));
    }

    /** An upper bound on log2 of the chance that a Gaussian error leaves [-margin, margin]. */
    public static double log2Failure(double mean, double variance, double margin) {
        double sigma = Math.sqrt(variance);
        return Math.log(tail((margin - mean) / sigma) + tail((margin + mean) / sigma)) / Math.log(2);
    }

    /** Mills's bound: the upper tail of the standard normal distribution is below its density over z. */
    private static double tail(double z) {
        return Math.exp(-z * z / 2) / (z * Math.sqrt(2 * Math.PI));
    }
}
