package dev.gyre.tfhe.scan;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import java.util.List;

/** Turns the fields of a scan's totals into ordinary blocks, under one owner's keys. */
public interface FieldKernels {
    /**
     * How far the noise of any coefficient of a total may go, with {@link #ADDED_VARIANCE} on top. The unknown bits take
     * 1/32 of the 1/4 that a sign leaves, and a little more where the total's top bits wrap round.
     */
    double MARGIN = 0.215;

    /** The most that switching keys, the modulus switch and the bits already read add to a coefficient's variance. */
    double ADDED_VARIANCE = 1.5e-6;

    /** One for each bit, and one for each block. */
    static long bootstraps(int bits) {
        return (long) bits + Math.ceilDiv(bits, 2);
    }

    /** Queues writing the columns' blocks, as [column][row][block], each with one bootstrap's noise. */
    void read(Stream stream, List<FieldColumn> columns, Span<Long> blocks);
}
