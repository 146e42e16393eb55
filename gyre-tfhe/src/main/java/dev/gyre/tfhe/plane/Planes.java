package dev.gyre.tfhe.plane;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.gyre.tfhe.MaskSeed;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Rows of a column in their stored form. A <em>stripe</em> is 2,048 rows. A <em>plane</em> is one GLWE ciphertext under
 * the large secret that holds one bit of a stripe's rows, row r at the coefficient whose number is r with its 11 bits
 * reversed. So the first 2^k rows lie at the multiples of 2^(11 - k).
 *
 * <p>Plane i holds bit i at the scale 2^-26. Under a public key, whose noise is larger, plane {@code bits + i} holds it
 * again at 2^-13. A stored word is the top 48 bits of a coefficient, and only the rows that exist have bodies.
 *
 * @param scales 1, or 2 under a public key
 * @param firstRow the first row's place in its stripe: zero, except in a slice
 * @param bodies for each row, a stored word for each plane
 */
public record Planes(int bits, int scales, Masks masks, int firstRow, MemorySegment bodies) {
    /** The rows in a stripe, and the coefficients of a polynomial. */
    public static final int ROWS = 2048;

    /** The 64-bit words of a whole plane: its mask, then its body. */
    public static final int WORDS = 2 * ROWS;

    /** A plane holds its bit times 2^-SCALE. */
    public static final int SCALE = 26;

    /** The scale of the further planes under a public key. */
    public static final int COARSE_SCALE = 13;

    /** The size of a stored word. */
    public static final int WORD_BYTES = 6;

    /** Where the masks come from: one polynomial for each plane of each stripe, in that order. */
    public sealed interface Masks {}

    /** All are zero: the bits are clear, or the key is simulated. */
    public record NoMasks() implements Masks {}

    /** They are a seed's stream, after those of {@code firstStripe} earlier stripes. */
    public record SeededMasks(MaskSeed.AesCtr seed, int firstStripe) implements Masks {}

    /** They are stored words, in the order of their coefficients. */
    public record StoredMasks(MemorySegment words) implements Masks {}

    /** The bits of some rows. */
    @FunctionalInterface
    public interface Source {
        /** 0 or 1. Several threads may ask at once. */
        long bit(int row, int index);

        /** The two's complement of each value. */
        static Source of(long... values) {
            return (row, index) -> values[row] >> Math.min(index, Long.SIZE - 1) & 1;
        }
    }

    public Planes {
        Objects.checkIndex(firstRow, ROWS);
        if (bits < 1 || scales < 1 || scales > 2 || bodies.byteSize() % bodyBytes(bits * scales, 1) != 0) {
            throw new IllegalArgumentException(
                    bodies.byteSize() + " bytes are not rows of " + bits + " bits at " + scales + " scales");
        }
        long rows = bodies.byteSize() / bodyBytes(bits * scales, 1);
        if (masks instanceof StoredMasks(MemorySegment words)
                && words.byteSize() != maskBytes(bits * scales, firstRow, rows)) {
            throw new IllegalArgumentException(words.byteSize() + " bytes are not the masks of " + rows + " rows");
        }
    }

    /** Planes that anyone can read, with no noise. */
    public static Planes clear(int bits, int scales, int rows, Source source) {
        int count = bits * scales;
        MemorySegment bodies = MemorySegment.ofArray(new byte[Math.toIntExact(bodyBytes(count, rows))]);
        for (int row = 0; row < rows; row++) {
            for (int plane = 0; plane < count; plane++) {
                store(bodies, (long) row * count + plane, plaintext(source, bits, row, plane));
            }
        }
        return new Planes(bits, scales, new NoMasks(), 0, bodies);
    }

    /** The coefficient that holds a row of a stripe. It is its own inverse. */
    public static int coefficient(int row) {
        return Integer.reverse(row) >>> (Integer.SIZE - 11);
    }

    /** The size of the bodies of so many rows. */
    public static long bodyBytes(int planes, long rows) {
        return Math.multiplyExact(rows, (long) planes * WORD_BYTES);
    }

    /** The size of their masks, if those are stored. */
    public static long maskBytes(int planes, int firstRow, long rows) {
        return rows == 0 ? 0 : bodyBytes(planes, Math.ceilDiv(firstRow + rows, ROWS) * ROWS);
    }

    /** The planes in a stripe. */
    public int count() {
        return bits * scales;
    }

    /** The blocks that a row's bits make. */
    public int digits() {
        return Math.ceilDiv(bits, 2);
    }

    public int rows() {
        return Math.toIntExact(bodies.byteSize() / bodyBytes(count(), 1));
    }

    public int stripes() {
        return rows() == 0 ? 0 : Math.ceilDiv(firstRow + rows(), ROWS);
    }

    /** Shares this one's memory. */
    public Planes slice(int first, int rows) {
        Objects.checkFromIndexSize(first, rows, rows());
        int skipped = (firstRow + first) / ROWS;
        int place = (firstRow + first) % ROWS;
        Masks rest = switch (masks) {
            case NoMasks none -> none;
            case SeededMasks(MaskSeed.AesCtr seed, int stripe) -> new SeededMasks(seed, stripe + skipped);
            case StoredMasks(MemorySegment words) ->
                new StoredMasks(
                        words.asSlice(bodyBytes(count(), (long) skipped * ROWS), maskBytes(count(), place, rows)));
        };
        return new Planes(
                bits, scales, rest, place, bodies.asSlice(bodyBytes(count(), first), bodyBytes(count(), rows)));
    }

    /** The rows of these that lie in one stripe. */
    public Planes stripe(int stripe) {
        int from = Math.max(0, stripe * ROWS - firstRow);
        return slice(from, Math.min(rows(), (stripe + 1) * ROWS - firstRow) - from);
    }

    /** Empty unless the masks are stored. */
    public MemorySegment storedMasks() {
        return masks instanceof StoredMasks(MemorySegment words) ? words : bodies.asSlice(0, 0);
    }

    /** The size of what must go to a device: the stored masks, then the bodies. */
    public long payloadWords() {
        return Math.ceilDiv(storedMasks().byteSize() + bodies.byteSize(), Long.BYTES);
    }

    public void writePayload(MemorySegment target) {
        target.copyFrom(storedMasks());
        target.asSlice(storedMasks().byteSize()).copyFrom(bodies);
    }

    /** The same planes, read from a copy of their payload. */
    Planes in(MemorySegment payload) {
        long maskBytes = storedMasks().byteSize();
        Masks moved = masks instanceof StoredMasks ? new StoredMasks(payload.asSlice(0, maskBytes)) : masks;
        return new Planes(bits, scales, moved, firstRow, payload.asSlice(maskBytes, bodies.byteSize()));
    }

    /** Writes a whole plane at the start of {@code target}. The body is zero where there is no row. */
    public void expand(int stripe, int plane, MemorySegment target) {
        target.asSlice(0, (long) WORDS * Long.BYTES).fill((byte) 0);
        int count = count();
        switch (masks) {
            case NoMasks _ -> {}
            case SeededMasks(MaskSeed.AesCtr seed, int first) ->
                seed.stream((((long) first + stripe) * count + plane) * ROWS).nextWords(target, 0, ROWS);
            case StoredMasks(MemorySegment words) -> {
                for (int j = 0; j < ROWS; j++) {
                    target.setAtIndex(JAVA_LONG_UNALIGNED, j, load(words, ((long) stripe * count + plane) * ROWS + j));
                }
            }
        }
        int before = stripe * ROWS - firstRow;
        for (int row = Math.max(0, before), end = Math.min(rows(), before + ROWS); row < end; row++) {
            target.setAtIndex(JAVA_LONG_UNALIGNED, ROWS + coefficient(row - before), body(row, plane));
        }
    }

    long body(int row, int plane) {
        return load(bodies, (long) row * count() + plane);
    }

    /** A row's noiseless phase in a plane. */
    static long plaintext(Source source, int bits, int row, int plane) {
        return plane < bits
                ? source.bit(row, plane) << (Long.SIZE - SCALE)
                : source.bit(row, plane - bits) << (Long.SIZE - COARSE_SCALE);
    }

    /** Rounds a coefficient to stored word number {@code index}. */
    static void store(MemorySegment words, long index, long coefficient) {
        long rounded = coefficient + (1L << 15);
        words.set(JAVA_SHORT_UNALIGNED, index * WORD_BYTES, (short) (rounded >> 16));
        words.set(JAVA_INT_UNALIGNED, index * WORD_BYTES + 2, (int) (rounded >> 32));
    }

    private static long load(MemorySegment words, long index) {
        return (long) words.get(JAVA_INT_UNALIGNED, index * WORD_BYTES + 2) << 32
                | Short.toUnsignedLong(words.get(JAVA_SHORT_UNALIGNED, index * WORD_BYTES)) << 16;
    }
}
