package dev.gyre.runtime.tensor;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Panels of doubles, for a real or a complex result. */
final class DoublePanels extends Panels<double[]> {
    private final boolean complex;

    DoublePanels(int rows, int columns, boolean complex) {
        super(NumberKind.F64, JAVA_DOUBLE_UNALIGNED, double[]::new, rows, columns);
        this.complex = complex;
    }

    @Override
    void clearSums() {
        Arrays.fill(sums, 0);
    }

    @Override
    void gather(MemorySegment source, long origin, IndexOffsets along, double[] into, int at, int step) {
        for (int i = 0; i < along.count; i++) {
            into[at + i * step] = source.getAtIndex(JAVA_DOUBLE_UNALIGNED, origin + along.offsets[i]);
        }
    }

    @Override
    void multiplyVectors(int atA, int atB, int atSums, int depth) {
        if (pass > strip) {
            VectorKernels.multiplyPair(a, atA, b, atB, sums, atSums, width, depth);
        } else {
            VectorKernels.multiply(a, atA, b, atB, sums, atSums, width, depth);
        }
    }

    @Override
    void addMultiple(int atA, int atB, int atSums) {
        for (int j = 0; j < strip; j++) {
            sums[atSums + j] += a[atA] * b[atB + j];
        }
    }

    @Override
    void storeRow(MemorySegment c, long origin, IndexOffsets columns, int atSums, Factor alpha, Factor beta) {
        if (complex) {
            storeComplexRow(c, origin, columns, atSums, alpha, beta);
            return;
        }
        double scale = alpha.re();
        double keep = beta.re();
        for (int j = 0; j < columns.count; j++) {
            long at = origin + columns.offsets[j];
            double old = keep == 0 ? 0 : keep * c.getAtIndex(JAVA_DOUBLE_UNALIGNED, at);
            c.setAtIndex(JAVA_DOUBLE_UNALIGNED, at, scale * sums[atSums + j] + old);
        }
    }

    private void storeComplexRow(
            MemorySegment c, long origin, IndexOffsets columns, int atSums, Factor alpha, Factor beta) {
        boolean reads = !beta.isZero();
        for (int j = 0; j < columns.count; j++) {
            long at = 2 * (origin + columns.offsets[j]);
            double re = reads ? c.getAtIndex(JAVA_DOUBLE_UNALIGNED, at) : 0;
            double im = reads ? c.getAtIndex(JAVA_DOUBLE_UNALIGNED, at + 1) : 0;
            double sum = sums[atSums + j];
            c.setAtIndex(JAVA_DOUBLE_UNALIGNED, at, alpha.re() * sum + beta.re() * re - beta.im() * im);
            c.setAtIndex(JAVA_DOUBLE_UNALIGNED, at + 1, alpha.im() * sum + beta.re() * im + beta.im() * re);
        }
    }
}
