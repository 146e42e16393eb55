package dev.gyre.tfhe;

import java.security.SecureRandom;
import java.util.function.LongFunction;

/**
 * The source of secrets and noise: AES-256 in counter mode. Every call consumes fresh output, so
 * nothing is handed out twice. It is safe to share between threads.
 */
public final class SecretRandom {
    private static final int KEY_BYTES = 32;
    private static final SecureRandom SYSTEM = new SecureRandom();

    private final Keystream keys;

    private SecretRandom(byte[] key) {
        keys = Keystream.counterMode(key, 0, 0);
    }

    /** A generator seeded by the operating system. */
    public static SecretRandom create() {
        byte[] key = new byte[KEY_BYTES];
        SYSTEM.nextBytes(key);
        return new SecretRandom(key);
    }

    /** A generator that repeats, to derive a secret. Never encrypt with one: two uses of its masks reveal plaintexts. */
    public static SecretRandom fromSeed(byte[] key) {
        if (key.length != KEY_BYTES) {
            throw new IllegalArgumentException("a seed has " + KEY_BYTES + " bytes, not " + key.length);
        }
        return new SecretRandom(key);
    }

    /**
     * A new family of independent secret streams, by number. Work that is cut into numbered pieces,
     * each with its own stream, gives the same result on any number of threads.
     */
    public LongFunction<Keystream> fork() {
        byte[] key = nextKey();
        return number -> Keystream.counterMode(key, number, 0);
    }

    /** A new secret stream. */
    public Keystream stream() {
        return fork().apply(0);
    }

    /** A new public seed. It comes from a stream of its own, which yields nothing secret. */
    public MaskSeed.AesCtr maskSeed() {
        return new MaskSeed.AesCtr(Bits128.of(stream().nextBytes(16), 0));
    }

    /** {@code count} fresh samples, drawn on all cores. */
    public long[] noise(TUniform distribution, int count) {
        long[] samples = new long[count];
        LongFunction<Keystream> streams = fork();
        Pieces.forEach(count, 1 << 15, (from, to) -> {
            Keystream stream = streams.apply(from);
            for (int i = from; i < to; i++) {
                samples[i] = distribution.sample(stream);
            }
        });
        return samples;
    }

    private synchronized byte[] nextKey() {
        return keys.nextBytes(KEY_BYTES);
    }
}
