package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;

import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.ModulusSwitch;
import java.lang.foreign.MemorySegment;

/**
 * A keyswitch key as the top 32 bits of each word: row {@code i * levels + j} is for level j of coefficient i. Rounding
 * adds about two millionths to the variance of the key's own noise.
 *
 * @param dimension of the output
 */
record SwitchTable(MemorySegment data, int dimension, Decomposition decomposition, ModulusSwitch modulusSwitch) {
    /** A digit must fit a byte. */
    static final int MAX_BASE_BITS = 7, MAX_LEVELS = 8;

    SwitchTable {
        long bytes = bytes(dimension, decomposition);
        if (data.byteSize() != bytes) {
            throw new IllegalArgumentException("a keyswitch key of dimension %d needs %d bytes, not %d"
                    .formatted(dimension, bytes, data.byteSize()));
        }
    }

    static long bytes(int dimension, Decomposition decomposition) {
        if (dimension < 1 || dimension > Core.MAX_DIMENSION) {
            throw new IllegalArgumentException("the CPU kernels switch to dimensions from 1 to %d, not %d"
                    .formatted(Core.MAX_DIMENSION, dimension));
        }
        if (decomposition.baseLog() > MAX_BASE_BITS || decomposition.levels() > MAX_LEVELS) {
            throw new IllegalArgumentException("the CPU kernels switch with up to %d levels of %d bits, not %s"
                    .formatted(MAX_LEVELS, MAX_BASE_BITS, decomposition));
        }
        return (long) N * decomposition.levels() * rowWords(dimension) * Integer.BYTES;
    }

    /** The mask and the body, padded to whole cache lines. */
    static int rowWords(int dimension) {
        return Math.ceilDiv(dimension + 1, 16) * 16;
    }

    /** A word rounded to its top half. */
    static int top(long word) {
        return (int) ((word + (1L << 31)) >>> 32);
    }

    int rows() {
        return N * decomposition.levels();
    }

    long rowBytes() {
        return (long) rowWords(dimension) * Integer.BYTES;
    }
}
