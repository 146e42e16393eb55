package dev.gyre.tfhe.plane;

import static dev.gyre.tfhe.plane.Planes.ROWS;

import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.GlweSecret;
import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.TUniform;
import dev.gyre.tfhe.ring.SecretPolynomial;
import java.lang.foreign.MemorySegment;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Encrypts and decrypts {@link Planes}, on all cores. */
public final class PlaneCipher {
    /** What {@link #decode} gives for a phase that is near neither 0 nor 1. */
    public static final byte NOT_A_BIT = 4;

    /** The variance that rounding to a stored word adds, on a torus of length 1. */
    public static final double ROUNDING_VARIANCE = 0x1p-96 / 12;

    private static final int PLANES_A_TASK = 8;

    private PlaneCipher() {}

    /** One plane a bit, under a new seed. A phase's noise is one sample and one rounding. */
    public static Planes encrypt(SecretKeys keys, int bits, int rows, Planes.Source source, SecretRandom random) {
        GlweSecret secret = keys.glwe();
        MaskSeed.AesCtr seed = random.maskSeed();
        Planes planes = new Planes(bits, 1, new Planes.SeededMasks(seed, 0), 0, bytes(Planes.bodyBytes(bits, rows)));
        LongFunction<Keystream> streams = random.fork();
        Pieces.forEach(planes.stripes() * bits, PLANES_A_TASK, (from, to) -> {
            Keystream masks = seed.stream((long) from * ROWS);
            Keystream secrets = streams.apply(from);
            long[] mask = new long[ROWS];
            for (int number = from; number < to; number++) {
                masks.nextWords(mask, 0, ROWS);
                long[] body = new long[ROWS];
                secret.addMaskProduct(mask, body, 0);
                storeBody(planes, number, body, source, keys.parameters().glweNoise(), secrets);
            }
        });
        return planes;
    }

    /**
     * Two planes a bit. With the key as (A, B = A S + e), a plane is (A r + e', B r + e'' + bits) for a new r, so its
     * noise is e r − e' S + e''. The coefficients of r are −1, 0, 0 or 1: with mean zero, the key's own e leaves no bias
     * that all planes would share.
     */
    public static Planes encrypt(CompactPublicKey key, int bits, int rows, Planes.Source source, SecretRandom random) {
        long[] zero = key.encryptionOfZero();
        MemorySegment masks = bytes(Planes.maskBytes(2 * bits, 0, rows));
        Planes planes = new Planes(bits, 2, new Planes.StoredMasks(masks), 0, bytes(Planes.bodyBytes(2 * bits, rows)));
        LongFunction<Keystream> streams = random.fork();
        Pieces.forEach(planes.stripes() * planes.count(), PLANES_A_TASK, (from, to) -> {
            Keystream secrets = streams.apply(from);
            for (int number = from; number < to; number++) {
                byte[] coins = secrets.nextBytes(ROWS);
                SecretPolynomial r = new SecretPolynomial(ROWS, j -> (coins[j] & 1) - (coins[j] >> 1 & 1));
                long[] mask = new long[ROWS];
                r.multiplyAdd(zero, 0, mask, 0);
                for (int j = 0; j < ROWS; j++) {
                    Planes.store(
                            masks,
                            (long) number * ROWS + j,
                            mask[j] + key.noise().sample(secrets));
                }
                long[] body = new long[ROWS];
                r.multiplyAdd(zero, ROWS, body, 0);
                storeBody(planes, number, body, source, key.noise(), secrets);
            }
        });
        return planes;
    }

    /** Adds plaintext and noise to the body of a plane, counted through all stripes, and stores its rows. */
    private static void storeBody(
            Planes planes, int number, long[] body, Planes.Source source, TUniform noise, Keystream secrets) {
        int count = planes.count();
        int plane = number % count;
        int first = number / count * ROWS;
        for (int row = first, end = Math.min(planes.rows(), first + ROWS); row < end; row++) {
            long phase = Planes.plaintext(source, planes.bits(), row, plane) + noise.sample(secrets);
            Planes.store(planes.bodies(), (long) row * count + plane, body[Planes.coefficient(row - first)] + phase);
        }
    }

    /** Plaintext plus noise: for each row, a word for each plane. Planes with no masks need no keys. */
    public static long[] phases(@Nullable SecretKeys keys, Planes planes) {
        GlweSecret secret = keys == null ? null : keys.glwe();
        int count = planes.count();
        long[] phases = new long[Math.multiplyExact(planes.rows(), count)];
        Pieces.forEach(planes.stripes() * count, PLANES_A_TASK, (from, to) -> {
            long[] whole = new long[Planes.WORDS];
            for (int number = from; number < to; number++) {
                planes.expand(number / count, number % count, MemorySegment.ofArray(whole));
                long[] product = new long[ROWS];
                if (secret != null) {
                    secret.addMaskProduct(whole, product, 0);
                }
                int before = number / count * ROWS - planes.firstRow();
                for (int row = Math.max(0, before), end = Math.min(planes.rows(), before + ROWS); row < end; row++) {
                    int at = Planes.coefficient(row - before);
                    phases[row * count + number % count] = whole[ROWS + at] - product[at];
                }
            }
        });
        return phases;
    }

    /** For each row, its bits from the lowest: 0, 1, or {@link #NOT_A_BIT} under the wrong key. */
    public static byte[] decode(Planes planes, long[] phases) {
        int shift = Long.SIZE - Planes.SCALE;
        int width = planes.bits();
        byte[] bits = new byte[planes.rows() * width];
        for (int i = 0; i < bits.length; i++) {
            long nearest = (phases[i / width * planes.count() + i % width] + (1L << (shift - 1))) >>> shift;
            bits[i] = nearest > 1 ? NOT_A_BIT : (byte) nearest;
        }
        return bits;
    }

    private static MemorySegment bytes(long count) {
        return MemorySegment.ofArray(new byte[Math.toIntExact(count)]);
    }
}
