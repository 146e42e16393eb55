package dev.gyre.internal.linear;

import static java.math.BigInteger.ZERO;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.WideType;
import dev.gyre.tfhe.Parameters;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The worst case of a model, in exact arithmetic. With b message bits a value v has the phase v·Δ + e, where Δ =
 * 2^(64 − b). A score decrypts if there are at most 2^b possible scores, and ‖w‖₁·max|e| < Δ/2.
 */
public final class Proof {
    /** No fresh encryption has more noise. */
    private static final long FRESH_NOISE = 1L << Parameters.DEFAULT.glweNoise().boundLog();

    /** One score: the sums of its positive and of its negative weights. */
    private record Score(BigInteger positive, BigInteger negative, BigInteger bias) {
        BigInteger at(long underPositive, long underNegative) {
            return bias.add(positive.multiply(BigInteger.valueOf(underPositive)))
                    .add(negative.multiply(BigInteger.valueOf(underNegative)));
        }
    }

    private final BigInteger least;
    private final BigInteger greatest;

    /** The largest ‖w‖₁ of any score. */
    private final BigInteger norm;

    /** The fewest message bits that hold both the features and the scores. */
    private final int bits;

    private Proof(List<Score> scores, long min, long max) {
        least = scores.stream().map(s -> s.at(min, max)).reduce(BigInteger::min).orElseThrow();
        greatest =
                scores.stream().map(s -> s.at(max, min)).reduce(BigInteger::max).orElseThrow();
        norm = scores.stream().map(s -> s.positive().subtract(s.negative())).reduce(ZERO, BigInteger::max);
        bits = Math.max(greatest.subtract(least).bitLength(), Long.SIZE - Long.numberOfLeadingZeros((max - min) | 1));
    }

    /** The model with its weights and biases divided by 2^shift, rounding towards zero. */
    private static List<Score> scores(Weights weights, int shift) {
        List<Score> scores = new ArrayList<>();
        for (int score = 0; score < weights.scores(); score++) {
            BigInteger positive = ZERO;
            BigInteger negative = ZERO;
            for (int feature = 0; feature < weights.features(); feature++) {
                long weight = weights.weight(score, feature) / (1L << shift);
                if (weight > 0) {
                    positive = positive.add(BigInteger.valueOf(weight));
                } else {
                    negative = negative.add(BigInteger.valueOf(weight));
                }
            }
            scores.add(new Score(positive, negative, BigInteger.valueOf(weights.bias(score) / (1L << shift))));
        }
        return scores;
    }

    /** The most message bits that stay clear of the scores' noise, for features with this much. */
    private int bitsAbove(long noise) {
        int noiseBits = norm.multiply(BigInteger.valueOf(noise)).bitLength();
        return Math.clamp(Long.SIZE - 1L - noiseBits, 0, WideType.MAX_MESSAGE_BITS);
    }

    private boolean scoresAreLongs() {
        return least.bitLength() < Long.SIZE && greatest.bitLength() < Long.SIZE;
    }

    private boolean fitsFresh() {
        return scoresAreLongs() && bits <= bitsAbove(FRESH_NOISE);
    }

    public static WideType inputType(Weights weights, long min, long max) {
        if (min > max) {
            throw new GyreException("the features' range is empty: " + min + " to " + max);
        }
        List<Score> scores = scores(weights, 0);
        Proof proof = new Proof(scores, min, max);
        if (proof.fitsFresh()) {
            return new WideType(min, max, proof.bits);
        }
        List<String> remedies = new ArrayList<>();
        leastShift(k -> new Proof(scores(weights, k), min, max))
                .filter(k -> new Proof(scores(weights, k), min, max).norm.signum() > 0)
                .ifPresent(k -> remedies.add("weights and biases divided by 2^" + k));
        leastShift(k -> new Proof(scores, min / (1L << k), max / (1L << k)))
                .filter(k -> min / (1L << k) < max / (1L << k))
                .ifPresent(k -> remedies.add("features from " + min / (1L << k) + " to " + max / (1L << k)));
        String cause = proof.scoresAreLongs()
                ? "that needs %d message bits, but the noise of weights whose magnitudes add up to %d leaves %d"
                        .formatted(proof.bits, proof.norm, proof.bitsAbove(FRESH_NOISE))
                : "those do not fit a long";
        throw new GyreException(
                ErrorCode.OUT_OF_RANGE,
                "features from %d to %d give scores from %d to %d: %s. %s"
                        .formatted(
                                min,
                                max,
                                proof.least,
                                proof.greatest,
                                cause,
                                remedies.isEmpty()
                                        ? "Quantise both weights and features with fewer bits"
                                        : "These would fit: " + String.join("; or ", remedies)));
    }

    private static Optional<Integer> leastShift(IntFunction<Proof> shifted) {
        return IntStream.range(1, Long.SIZE - 1)
                .filter(k -> shifted.apply(k).fitsFresh())
                .boxed()
                .findFirst();
    }

    /** What the model makes of these features, as a matrix that has no rows yet. It refuses what might not decrypt. */
    static WideCells scoresOf(Weights weights, WideCells features) {
        weights.requireFeatures(features.columns());
        WideType type = features.type();
        Proof proof = new Proof(scores(weights, 0), type.min(), type.max());
        int most = proof.bitsAbove(features.noise());
        if (proof.scoresAreLongs() && proof.bits <= type.messageBits() && type.messageBits() <= most) {
            return new WideCells(
                    new WideType(proof.least.longValue(), proof.greatest.longValue(), type.messageBits()),
                    weights.scores(),
                    proof.norm.multiply(BigInteger.valueOf(features.noise())).longValueExact(),
                    features.slice(0, 0).blocks());
        }
        throw new GyreException(
                ErrorCode.OUT_OF_RANGE,
                ("the features are %s, but this model's scores need at least %d and its noise leaves at most %d:"
                                + " encrypt them again, as %s")
                        .formatted(type, proof.bits, most, inputType(weights, type.min(), type.max())));
    }
}
