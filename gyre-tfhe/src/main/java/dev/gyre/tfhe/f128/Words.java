package dev.gyre.tfhe.f128;

import dev.gyre.runtime.Span;

/** Wrapping arithmetic on the 128-bit word that starts at an index of an array. Only shift counts cause branches. */
public final class Words {
    private Words() {}

    public static void add(long[] words, int at, long low, long high) {
        long before = words[at];
        long sum = before + low;
        words[at] = sum;
        words[at + 1] += high + (((before & low) | ((before | low) & ~sum)) >>> 63);
    }

    public static void subtract(long[] words, int at, long low, long high) {
        long before = words[at];
        long difference = before - low;
        words[at] = difference;
        words[at + 1] -= high + (((~before & low) | ((~before | low) & difference)) >>> 63);
    }

    /** Adds a signed value times 2^shift, for a shift of 0 to 127. */
    public static void addShifted(long[] words, int at, long value, int shift) {
        if (shift < Long.SIZE) {
            add(words, at, value << shift, value >> 1 >> (Long.SIZE - 1 - shift));
        } else {
            words[at + 1] += value << (shift - Long.SIZE);
        }
    }

    /** The 64 bits from bit {@code shift} up, for a shift of 1 to 127. */
    public static long shiftedRight(long[] words, int at, int shift) {
        return shift < Long.SIZE
                ? words[at + 1] << (Long.SIZE - shift) | words[at] >>> shift
                : words[at + 1] >>> (shift - Long.SIZE);
    }

    /** Refuses a span that a GPU could not access by whole words: trying would end the device's context. */
    public static Span<?> aligned(Span<?> span) {
        if (span.count() > 0 && span.address() % (2 * Long.BYTES) != 0) {
            throw new IllegalArgumentException(span + " is not aligned to 16 bytes");
        }
        return span;
    }
}
