package dev.gyre.tfhe.squash;

import static dev.gyre.tfhe.squash.Squashing.BASE_LOG;
import static dev.gyre.tfhe.squash.Squashing.K;
import static dev.gyre.tfhe.squash.Squashing.LEVELS;
import static dev.gyre.tfhe.squash.Squashing.LOWEST_WEIGHT_LOG;
import static dev.gyre.tfhe.squash.Squashing.N;
import static dev.gyre.tfhe.squash.Squashing.NOISE;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIALS;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIAL_LONGS;
import static dev.gyre.tfhe.squash.Squashing.ROWS;

import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.ContentHash;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.Lazy;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.f128.Words;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * The bootstrap key modulo 2^128: a GGSW for each bit of the small secret, with rows as in a classical {@link
 * dev.gyre.tfhe.BootstrapKey}. It is seeded and immutable, and nothing secret is in it.
 */
public final class SquashKey {
    /** To the seed's stream, a polynomial of 128-bit words is one of twice as many longs. */
    private static final GlweShape ROW = new GlweShape(K, POLYNOMIAL_LONGS);

    private final int inputDimension;
    private final SeededRows rows;
    private final Supplier<ContentHash> hash;

    /** A key from its stored parts. Takes over {@code bodies}. */
    public SquashKey(int inputDimension, MaskSeed seed, long[] bodies) {
        this.inputDimension = inputDimension;
        rows = new SeededRows(ROW, seed, bodies);
        rows.requireCount((long) inputDimension * ROWS, "squashing key");
        hash = new Lazy<>(() -> ContentHash.of("squash", rows, BASE_LOG, LEVELS));
    }

    /** How many longs the bodies of a key have. */
    public static long bodyLongs(int inputDimension) {
        return (long) inputDimension * ROWS * POLYNOMIAL_LONGS;
    }

    /** Made on all cores; the same randomness gives the same key on any number of them. */
    public static SquashKey generate(BinarySecret from, SquashSecret to, SecretRandom random) {
        MaskSeed seed = random.maskSeed();
        LongFunction<Keystream> noises = random.fork();
        long[] bodies = new long[Math.toIntExact(bodyLongs(from.length()))];
        Pieces.forEach(from.length(), 1, (ggsw, _) -> {
            Keystream masks = seed.stream((long) ggsw * ROWS * ROW.maskWords());
            Keystream noise = noises.apply(ggsw);
            long[] mask = new long[ROW.maskWords()];
            for (int row = 0; row < ROWS; row++) {
                int at = (ggsw * ROWS + row) * POLYNOMIAL_LONGS;
                for (int j = 0; j < N; j++) {
                    Words.addShifted(bodies, at + 2 * j, NOISE.sample(noise), 0);
                }
                addPlaintext(from.bit(ggsw), row, to, bodies, at);
                masks.nextWords(mask, 0, mask.length);
                to.addMaskProduct(mask, bodies, at);
            }
        });
        return new SquashKey(from.length(), seed, bodies);
    }

    /** With m the bit times its level's weight: -m times secret polynomial p, or the constant m if p = k. */
    private static void addPlaintext(long bit, int row, SquashSecret secret, long[] bodies, int at) {
        int weightLog = LOWEST_WEIGHT_LOG + row / POLYNOMIALS * BASE_LOG;
        int p = row % POLYNOMIALS;
        if (p == K) {
            Words.addShifted(bodies, at, bit, weightLog);
            return;
        }
        for (int j = 0; j < N; j++) {
            Words.addShifted(bodies, at + 2 * j, -(bit & secret.bit(p * N + j)), weightLog);
        }
    }

    /** n, the length of the small secret. */
    public int inputDimension() {
        return inputDimension;
    }

    /** The rows, with two longs for each 128-bit word. */
    public SeededRows rows() {
        return rows;
    }

    public ContentHash hash() {
        return hash.get();
    }
}
