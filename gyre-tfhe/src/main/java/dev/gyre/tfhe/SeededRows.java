package dev.gyre.tfhe;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;

/**
 * A list of ciphertexts of one shape, stored as their bodies and the seed of their masks. The mask
 * of row r starts at word {@code r * shape.maskWords()} of the seed's stream. It is immutable, and
 * any thread may expand any row.
 */
public final class SeededRows {
    /** Mask words in one thread's piece of work: enough to pay for starting a stream. */
    private static final int PIECE_WORDS = 1 << 17;

    private final GlweShape shape;
    private final MaskSeed seed;
    private final long[] bodies;

    /** Takes over {@code bodies}, which the caller must not change afterwards. */
    public SeededRows(GlweShape shape, MaskSeed seed, long[] bodies) {
        if (bodies.length % shape.polynomialSize() != 0) {
            throw new IllegalArgumentException(bodies.length + " words are not whole bodies of " + shape);
        }
        this.shape = shape;
        this.seed = seed;
        this.bodies = bodies;
    }

    /** Encrypts on all cores. Takes over {@code phases}, the plaintexts with their noise. */
    public static SeededRows encrypt(GlweSecret secret, MaskSeed seed, long[] phases) {
        SeededRows rows = new SeededRows(secret.shape(), seed, phases);
        rows.addMaskProducts(secret, phases);
        return rows;
    }

    /** Plaintext plus noise of every row, end to end. */
    public long[] phases(GlweSecret secret) {
        if (!secret.shape().equals(shape)) {
            throw new IllegalArgumentException("a key for " + secret.shape() + " cannot open " + shape);
        }
        long[] phases = new long[bodies.length];
        addMaskProducts(secret, phases);
        for (int i = 0; i < phases.length; i++) {
            phases[i] = bodies[i] - phases[i];
        }
        return phases;
    }

    private void addMaskProducts(GlweSecret secret, long[] sums) {
        Pieces.forEach(count(), PIECE_WORDS / shape.maskWords(), (from, to) -> {
            Keystream masks = seed.stream((long) from * shape.maskWords());
            long[] mask = new long[shape.maskWords()];
            for (int row = from; row < to; row++) {
                masks.nextWords(mask, 0, mask.length);
                secret.addMaskProduct(mask, sums, row * shape.polynomialSize());
            }
        });
    }

    public GlweShape shape() {
        return shape;
    }

    public MaskSeed seed() {
        return seed;
    }

    /** The bodies end to end, read-only. */
    public MemorySegment bodies() {
        return MemorySegment.ofArray(bodies).asReadOnly();
    }

    public int count() {
        return bodies.length / shape.polynomialSize();
    }

    /** Rows [first, first + count) end to end, each its mask and then its body. */
    public long[] expand(int first, int count) {
        long[] rows = new long[Math.multiplyExact(count, shape.words())];
        expand(first, count, MemorySegment.ofArray(rows));
        return rows;
    }

    /** The same, written at the start of {@code target}. A call costs a few microseconds to start. */
    public void expand(int first, int count, MemorySegment target) {
        Objects.checkFromIndexSize(first, count, count());
        int size = shape.polynomialSize();
        Keystream masks = seed.stream((long) first * shape.maskWords());
        for (int i = 0; i < count; i++) {
            long at = (long) i * shape.words();
            masks.nextWords(target, at, shape.maskWords());
            long bodyAt = (at + shape.maskWords()) * Long.BYTES;
            MemorySegment.copy(bodies, (first + i) * size, target, ValueLayout.JAVA_LONG_UNALIGNED, bodyAt, size);
        }
    }

    /** Fails unless there are {@code expected} rows, as a key called {@code name} needs. */
    public void requireCount(long expected, String name) {
        if (count() != expected) {
            throw new IllegalArgumentException(
                    "the " + name + " has " + count() + " rows, but its parameters need " + expected);
        }
    }
}
