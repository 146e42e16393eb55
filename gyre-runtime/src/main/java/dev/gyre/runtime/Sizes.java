package dev.gyre.runtime;

import java.util.Locale;

/** Arithmetic on byte counts, and their wording in messages. */
final class Sizes {
    /** Of every slab and every allocation. */
    static final int ALIGNMENT = 256;

    /** Sizes stay below this, so that rounding one up or adding two cannot overflow. */
    static final long MAX = 1L << 62;

    private Sizes() {}

    static long roundUp(long bytes) {
        return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    static long roundDown(long bytes) {
        return bytes & -ALIGNMENT;
    }

    static String format(long bytes) {
        if (bytes < 10 << 10) {
            return bytes + " bytes";
        }
        int unit = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %ciB", bytes / (double) (1L << (10 * unit)), " KMGTPE".charAt(unit));
    }
}
