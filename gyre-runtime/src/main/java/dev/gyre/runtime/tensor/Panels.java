package dev.gyre.runtime.tensor;

import dev.gyre.runtime.simd.Simd;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.IntFunction;

/**
 * Packed parts of A and B, and the sums of their products. A's panel is rows of {@link #DEPTH}; B's is strips two vectors
 * wide, each {@code DEPTH} rows; the sums are rows of {@code width}. Past the edges of a tile the panels hold stale
 * numbers, whose products land in sums that are never stored.
 *
 * @param <A> the array type
 */
abstract sealed class Panels<A> permits FloatPanels, DoublePanels, LongPanels {
    private static final boolean VECTORS = Simd.lanes() > 1;

    /** The size of a vector, or of the pieces that the plain loops take. */
    static final int VECTOR_BYTES = VECTORS ? Simd.lanes() * Double.BYTES : 64;

    /**
     * C2 does a round's loads first, so its 8 sums and 6 operands must all fit 16 registers. With more rows it spills a
     * sum, and the loop runs at half the speed.
     */
    static final int ROWS = 4;

    /** The rows that go with a pair of strips. */
    static final int PAIR_ROWS = 6;

    static final int DEPTH = 128;

    final A a;
    final A b;
    final A sums;
    final int strip;
    final int width;
    final int pass;
    private final int passRows;
    private final A line;
    private final ValueLayout layout;

    Panels(NumberKind arithmetic, ValueLayout layout, IntFunction<A> arrays, int rows, int columns) {
        this.layout = layout;
        strip = stripWidth(arithmetic);
        pass = passWidth(arithmetic);
        passRows = passHeight(arithmetic);
        width = columns;
        a = arrays.apply(rows * DEPTH);
        b = arrays.apply(DEPTH * columns);
        sums = arrays.apply(rows * columns);
        line = arrays.apply(columns);
    }

    /** The columns that one call of the inner loop covers: one strip, or two. A tile's width is a multiple of it. */
    static int passWidth(NumberKind arithmetic) {
        return stripWidth(arithmetic) * (takesPairs(arithmetic) ? 2 : 1);
    }

    /** The same for rows. */
    static int passHeight(NumberKind arithmetic) {
        return takesPairs(arithmetic) ? PAIR_ROWS : ROWS;
    }

    private static boolean takesPairs(NumberKind arithmetic) {
        return (arithmetic == NumberKind.F64 || arithmetic == NumberKind.C128) && VECTORS && VECTOR_BYTES == 64;
    }

    private static int stripWidth(NumberKind arithmetic) {
        return 2 * VECTOR_BYTES / (arithmetic == NumberKind.F32 ? Float.BYTES : Long.BYTES);
    }

    /** Reads along whichever index lies closer together in memory. */
    final void packA(MemorySegment source, long origin, IndexOffsets rows, IndexOffsets depth) {
        if (depth.step() <= rows.step()) {
            for (int i = 0; i < rows.count; i++) {
                read(source, origin + rows.offsets[i], depth, a, i * DEPTH);
            }
        } else {
            for (int k = 0; k < depth.count; k++) {
                gather(source, origin + depth.offsets[k], rows, a, k, DEPTH);
            }
        }
    }

    final void packB(MemorySegment source, long origin, IndexOffsets depth, IndexOffsets columns) {
        if (columns.step() <= depth.step()) {
            for (int k = 0; k < depth.count; k++) {
                read(source, origin + depth.offsets[k], columns, line, 0);
                for (int j = 0; j < columns.count; j += strip) {
                    System.arraycopy(line, j, b, j * DEPTH + k * strip, strip);
                }
            }
        } else {
            for (int j = 0; j < columns.count; j++) {
                gather(source, origin + columns.offsets[j], depth, b, (j - j % strip) * DEPTH + j % strip, strip);
            }
        }
    }

    private void read(MemorySegment source, long origin, IndexOffsets along, A into, int at) {
        if (along.consecutive) {
            MemorySegment.copy(source, layout, (origin + along.offsets[0]) * layout.byteSize(), into, at, along.count);
        } else {
            gather(source, origin, along, into, at, 1);
        }
    }

    final void multiply(int rows, int columns, int depth) {
        for (int j = 0; j < columns; j += pass) {
            for (int i = 0; i < rows; i += passRows) {
                if (VECTORS) {
                    multiplyVectors(i * DEPTH, j * DEPTH, i * width + j, depth);
                } else {
                    for (int row = i; row < Math.min(rows, i + passRows); row++) {
                        for (int k = 0; k < depth; k++) {
                            addMultiple(row * DEPTH + k, j * DEPTH + k * strip, row * width + j);
                        }
                    }
                }
            }
        }
    }

    /** Sets each element of a tile of C to alpha times its sum, plus beta times what it was. */
    final void store(MemorySegment c, long origin, IndexOffsets rows, IndexOffsets columns, Factor alpha, Factor beta) {
        for (int i = 0; i < rows.count; i++) {
            storeRow(c, origin + rows.offsets[i], columns, i * width, alpha, beta);
        }
    }

    abstract void clearSums();

    abstract void gather(MemorySegment source, long origin, IndexOffsets along, A into, int at, int step);

    /** Adds one pass of rows of A times {@link #pass} columns of B to the sums. */
    abstract void multiplyVectors(int atA, int atB, int atSums, int depth);

    /** Adds one number of A times one row of a strip of B to the sums. */
    abstract void addMultiple(int atA, int atB, int atSums);

    abstract void storeRow(MemorySegment c, long origin, IndexOffsets columns, int atSums, Factor alpha, Factor beta);
}
