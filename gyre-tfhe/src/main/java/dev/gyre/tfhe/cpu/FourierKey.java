package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.GROUP_BITS;
import static dev.gyre.tfhe.cpu.Layout.GROUP_GGSWS;
import static dev.gyre.tfhe.cpu.Layout.POINTS;
import static dev.gyre.tfhe.cpu.Layout.POLYNOMIAL;

import java.lang.foreign.MemorySegment;

/**
 * A bootstrap key as spectra, in the order [step][matrix entry][slot][GGSW of the step]. A step of the blind rotation
 * takes one secret bit and one GGSW, or one group of a multi-bit key. The four entries are four streams through memory,
 * which the hardware prefetches better than one.
 *
 * @param dimension the number of secret bits
 * @param group secret bits in a step
 */
record FourierKey(MemorySegment data, Layout layout, int dimension, int group, Digits digits) {
    FourierKey {
        if (data.byteSize() != bytes(dimension, group)) {
            throw new IllegalArgumentException("a bootstrap key of dimension %d needs %d bytes, not %d"
                    .formatted(dimension, bytes(dimension, group), data.byteSize()));
        }
    }

    static long bytes(int dimension, int group) {
        if (dimension < 1 || dimension > Core.MAX_DIMENSION) {
            throw new IllegalArgumentException("the CPU kernels take LWE dimensions from 1 to %d, not %d"
                    .formatted(Core.MAX_DIMENSION, dimension));
        }
        if ((group != 1 && group != GROUP_BITS) || dimension % group != 0) {
            throw new IllegalArgumentException(
                    "the CPU kernels take groups of 1 or %d bits, not %d bits in groups of %d"
                            .formatted(GROUP_BITS, dimension, group));
        }
        return 4 * POLYNOMIAL * (group == 1 ? 1 : GROUP_GGSWS) * (dimension / group);
    }

    boolean multiBit() {
        return group > 1;
    }

    int steps() {
        return dimension / group;
    }

    int ggswsPerStep() {
        return multiBit() ? GROUP_GGSWS : 1;
    }

    long stepBytes() {
        return 4 * POLYNOMIAL * ggswsPerStep();
    }

    /** Where a step's first GGSW has the real part of a scalar spectrum's point, in doubles from an entry's start. */
    int place(int point) {
        int place = layout.place(point), lane = place & (layout.lanes() - 1);
        return (place - lane) * ggswsPerStep() + lane;
    }

    /**
     * What the key's words are multiplied by: the accumulator's unit, over the gain of the two transforms. A single-bit
     * step takes the digits of ACC - X^a ACC, which saves a negation, and so needs the key negated.
     */
    double scale() {
        return (multiBit() ? 1 : -1) * digits.unit() / POINTS;
    }
}
