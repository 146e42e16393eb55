package dev.gyre.runtime.tensor;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Panels of longs. */
final class LongPanels extends Panels<long[]> {

    LongPanels(int rows, int columns) {
        super(NumberKind.I64, JAVA_LONG_UNALIGNED, long[]::new, rows, columns);
    }

    @Override
    void clearSums() {
        Arrays.fill(sums, 0);
    }

    @Override
    void gather(MemorySegment source, long origin, IndexOffsets along, long[] into, int at, int step) {
        for (int i = 0; i < along.count; i++) {
            into[at + i * step] = source.getAtIndex(JAVA_LONG_UNALIGNED, origin + along.offsets[i]);
        }
    }

    @Override
    void multiplyVectors(int atA, int atB, int atSums, int depth) {
        VectorKernels.multiply(a, atA, b, atB, sums, atSums, width, depth);
    }

    @Override
    void addMultiple(int atA, int atB, int atSums) {
        for (int j = 0; j < strip; j++) {
            sums[atSums + j] += a[atA] * b[atB + j];
        }
    }

    @Override
    void storeRow(MemorySegment c, long origin, IndexOffsets columns, int atSums, Factor alpha, Factor beta) {
        long scale = alpha.integer();
        long keep = beta.integer();
        for (int j = 0; j < columns.count; j++) {
            long at = origin + columns.offsets[j];
            long old = keep == 0 ? 0 : keep * c.getAtIndex(JAVA_LONG_UNALIGNED, at);
            c.setAtIndex(JAVA_LONG_UNALIGNED, at, scale * sums[atSums + j] + old);
        }
    }
}
