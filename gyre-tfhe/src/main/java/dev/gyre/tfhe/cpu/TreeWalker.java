package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.ScanBatch;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** One thread's way from a stripe's planes down to some nodes of its expansion, in two trees at a time. */
final class TreeWalker {
    /** The nodes to make: those of {@link #span} rows that lead to a wanted row. */
    interface Cut {
        int span();

        /** Whether any of the stripe's rows from {@code from} to before {@code to} is wanted. */
        boolean wants(int from, int to);

        /** The address for a leaf's node that starts at this row. */
        long place(int row, int leaf);
    }

    private static final long PATH_BYTES = ScanMemory.PATH_CELLS * SPECTRA;

    private final ScanCells cells;
    private final Splitter splitter;
    private final Supplier<HostTransform> ring;
    private final long path;
    private final long[] plane = new long[ScanBatch.PLANE_WORDS];
    private final long[][] roots = new long[2][ScanBatch.PLANE_WORDS];

    /** {@code first} is the thread's first cell. */
    TreeWalker(ScanCells cells, Splitter splitter, Supplier<HostTransform> ring, long first) {
        this.cells = cells;
        this.splitter = splitter;
        this.ring = ring;
        path = cells.cell(first + ScanMemory.PATH);
    }

    /** An address for a leaf's tree and, unless that is the last of so many, one for the next tree. */
    static long[] pair(int leaf, int leaves, long address, long stride) {
        return leaf + 1 < leaves ? new long[] {address, address + stride} : new long[] {address};
    }

    /** Makes the nodes in the tree of a leaf and in that of the next. The stripe's planes start at word {@code first}. */
    void toCut(MemorySegment planes, long first, List<Leaf> leaves, int leaf, Cut cut) {
        long[] halves = pair(leaf, leaves.size(), path, PATH_BYTES);
        for (int tree = 0; tree < halves.length; tree++) {
            long[] root = roots[tree];
            Arrays.fill(root, 0);
            for (Leaf.Raised raised : leaves.get(leaf + tree).planes()) {
                long at = (first + (long) raised.plane() * plane.length) * Long.BYTES, factor = raised.factor();
                MemorySegment.copy(planes, JAVA_LONG, at, plane, 0, plane.length);
                for (int j = 0; j < root.length; j++) root[j] += plane[j] * factor;
            }
        }
        splitter.root(ring.get(), roots, halves);
        for (int half = 0; half < 2; half++) {
            descend(leaf, leaves.size(), path + half * SPECTRA, path + 2 * SPECTRA, half * N / 2, N / 2, cut);
        }
    }

    private void descend(int leaf, int leaves, long node, long children, int row, int rows, Cut cut) {
        if (!cut.wants(row, row + rows)) return;
        long[] nodes = pair(leaf, leaves, node, PATH_BYTES);
        if (rows == cut.span()) {
            for (int tree = 0; tree < nodes.length; tree++)
                cells.copy(nodes[tree], cut.place(row, leaf + tree), SPECTRA);
            return;
        }
        splitter.split(ring.get(), nodes, rows, pair(leaf, leaves, children, PATH_BYTES));
        for (int c = 0; c < 4; c++) {
            descend(leaf, leaves, children + c * SPECTRA, children + 4 * SPECTRA, row + c * rows / 4, rows / 4, cut);
        }
    }
}
