package dev.gyre.internal.circuit;

import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Decides, operation by operation, between the fewest bootstraps and the fewest layers. It remembers what it was
 * asked, so that the compiler tries only the limits that would change the circuit.
 */
public final class Strategy {
    private final long limit;
    private final NavigableSet<Long> asked = new TreeSet<>();

    /** Operations on at most {@code limit} rows take the fewest layers. */
    public Strategy(long limit) {
        this.limit = limit;
    }

    public boolean fewestLayers(long rows) {
        asked.add(rows);
        return rows <= limit;
    }

    /** The least limit that would have given the same answers as {@code other}. */
    public long equivalent(long other) {
        Long floor = asked.floor(other);
        return floor == null ? 0 : floor;
    }
}
