package dev.gyre.runtime.tensor;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Panels of floats. */
final class FloatPanels extends Panels<float[]> {

    FloatPanels(int rows, int columns) {
        super(NumberKind.F32, JAVA_FLOAT_UNALIGNED, float[]::new, rows, columns);
    }

    @Override
    void clearSums() {
        Arrays.fill(sums, 0);
    }

    @Override
    void gather(MemorySegment source, long origin, IndexOffsets along, float[] into, int at, int step) {
        for (int i = 0; i < along.count; i++) {
            into[at + i * step] = source.getAtIndex(JAVA_FLOAT_UNALIGNED, origin + along.offsets[i]);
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
        float scale = (float) alpha.re();
        float keep = (float) beta.re();
        for (int j = 0; j < columns.count; j++) {
            long at = origin + columns.offsets[j];
            float old = keep == 0 ? 0 : keep * c.getAtIndex(JAVA_FLOAT_UNALIGNED, at);
            c.setAtIndex(JAVA_FLOAT_UNALIGNED, at, scale * sums[atSums + j] + old);
        }
    }
}
