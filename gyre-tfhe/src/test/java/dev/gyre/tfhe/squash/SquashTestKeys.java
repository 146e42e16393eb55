package dev.gyre.tfhe.squash;

import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.f128.Exact;
import java.math.BigInteger;
import java.util.stream.IntStream;

/** A squashing key and its secret, from a fixed seed, for some ordinary keys. */
record SquashTestKeys(TestKeys ordinary, SquashSecret secret, SquashKey key) {
    static final SquashTestKeys TOY = of(TestKeys.toy());

    static SquashTestKeys of(TestKeys ordinary) {
        SecretRandom random = TestKeys.random(128);
        SquashSecret secret = new SquashSecret(BinarySecret.generate(SquashSecret.BITS, random));
        return new SquashTestKeys(
                ordinary, secret, SquashKey.generate(ordinary.secret().small(), secret, random));
    }

    int[] decrypt(long[] squashed) {
        return IntStream.range(0, squashed.length / Squashing.BLOCK_LONGS)
                .map(i -> secret.decrypt(squashed, i * Squashing.BLOCK_LONGS))
                .toArray();
    }

    /** How far block i is from holding exactly {@code value}. */
    BigInteger noise(long[] squashed, int i, int value) {
        BigInteger phase = Exact.word(secret.phase(squashed, i * Squashing.BLOCK_LONGS), 0);
        return Exact.centred(phase.subtract(BigInteger.valueOf(value).shiftLeft(123)));
    }

    /**
     * The variance of the output's noise if the FFT's products have {@code precision} bits right. The first step adds
     * next to nothing, since the accumulator is then a bare table.
     */
    double variance(double precision) {
        BinarySecret small = ordinary.secret().small();
        double steps = small.length() - 1;
        double setSteps =
                IntStream.range(1, small.length()).mapToLong(small::bit).sum();
        double throughSecret =
                1 + IntStream.range(0, SquashSecret.BITS).mapToLong(secret::bit).sum();
        double digits = 9 * 2048 * uniform(24);
        double keyNoise = steps * digits * uniform(31);
        double decomposition = setSteps * throughSecret * uniform(56);
        double rounding = steps * throughSecret * digits * uniform(128) * Math.pow(2, -2 * precision);
        return keyNoise + decomposition + rounding;
    }

    /** The variance of a uniform choice among 2^bits consecutive integers. */
    private static double uniform(int bits) {
        return Math.scalb(1.0 / 12, 2 * bits);
    }
}
