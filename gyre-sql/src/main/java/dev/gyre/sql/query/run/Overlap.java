package dev.gyre.sql.query.run;

import dev.gyre.Engine;
import dev.gyre.runtime.HostDevice;

/**
 * How many runs of the row program go side by side. One run alone leaves a GPU idle while it uploads, downloads, and
 * works through the narrow last layers of a sum; and a small run, as of one clear group, never fills it.
 *
 * @param always so many do, whatever their size
 * @param limit the memory of the smallest device, beyond which the engine makes runs wait
 */
record Overlap(int always, long limit) {
    private static final int ON_A_GPU = 3;
    private static final int MOST_RUNS = 16;

    /** More runs than {@link #always} go side by side while they take no more than this together. */
    private static final long SMALL_BYTES = 1L << 30;

    static Overlap of(Engine engine) {
        return new Overlap(
                engine.devices().stream().allMatch(HostDevice.class::isInstance) ? 1 : ON_A_GPU,
                engine.devices().stream()
                        .mapToLong(device -> device.memory().limit())
                        .min()
                        .orElseThrow());
    }

    boolean allows(int runs, long bytes) {
        return runs <= always || (runs <= MOST_RUNS && bytes <= SMALL_BYTES);
    }

    /** The most memory that so many runs take at once, if none takes more than {@code each}. */
    long peak(long runs, long each) {
        long allowed = Math.max(always * each, Math.min(MOST_RUNS * each, SMALL_BYTES));
        return Math.min(Math.min(runs, MOST_RUNS) * each, Math.min(allowed, limit));
    }
}
