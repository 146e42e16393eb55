package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;

import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanProgram;

/**
 * How a block's work is cut up, and where it lies in the scratch memory. Everything is counted in cells.
 *
 * <p>The expansion trees are cut across at nodes of {@code span} rows. Threads first share out the trees, and make the
 * nodes at the cut for a window of rows. Then they share out those nodes: each takes one node of every tree, and goes
 * depth first through its rows.
 *
 * @param window how many nodes of each tree are held at once
 * @param joined the leaves of a row's partners, which are all made for a whole window
 */
record ScanMemory(int leaves, long joined, int registers, int slots, int constants, int threads, int span, int window) {
    /** The constants that all threads share. The monomials follow, and then the hidden leaves. */
    static final int ZERO = 0, ONE = 1, PHASES = 2, MONOMIALS = 3;

    /** A thread's cells for one split or product: one for each digit, and some for sums. */
    static final int DIGITS = 0, SUMS = DIGITS + ScanKey.ROOT.levels(), SUM_CELLS = 4;

    /** Each of a thread's two paths from a root to the cut: its two halves, and four children for each later split. */
    static final int PATH = SUMS + SUM_CELLS, PATH_CELLS = 2 + 4 * ScanKey.STAGES.size();

    /** A thread's registers, for four rows. */
    static final int REGISTERS = PATH + 2 * PATH_CELLS;

    /** The widest span: a wider one would save no work, and take more of the cache. */
    private static final int MAX_SPAN = 64;

    /** For the window, and again for the threads' nodes below the cut: about 128 MB each. */
    private static final int BUDGET = 4000;

    /** For the window's partners, unless four rows' take more. */
    private static final int PARTNERS_BUDGET = 2 * BUDGET;

    static ScanMemory of(ScanProgram program, ScanSchedule schedule, int threads, int blockRows) {
        int leaves = program.leaves().size(), span = MAX_SPAN;
        long joined = program.joinedLeaves();
        int rows = Math.clamp(PARTNERS_BUDGET / Math.max(1, joined) / 4 * 4, Math.min(4, blockRows), blockRows);
        // A few nodes for each thread keep all of them busy to the end.
        while (span > 4
                && (rows < span * (4L * threads - 3) || (long) threads * leaves * 4 * splitsBelow(span) > BUDGET)) {
            span /= 4;
        }
        int window = Math.min(Math.ceilDiv(rows, span), Math.max(BUDGET / Math.max(1, leaves) / threads, 1) * threads);
        return new ScanMemory(
                leaves, joined, program.registers(), schedule.slots(), schedule.constants(), threads, span, window);
    }

    /** The most bytes for any block of up to so many rows. */
    static long bytes(ScanProgram program, ScanSchedule schedule, int threads, long rows) {
        long cells = 0;
        for (int n = 1; n <= Math.clamp(rows, 1, N); n++) {
            cells = Math.max(cells, of(program, schedule, threads, n).thread(threads));
        }
        return Math.multiplyExact(cells, SPECTRA);
    }

    /** Node number {@code node} of the window. */
    long cut(int node, int leaf) {
        return MONOMIALS + constants + (long) node * leaves + leaf;
    }

    /** The first cell of the partners' leaves. */
    long partners() {
        return cut(window, 0);
    }

    /** The first of a thread's cells. The rest of these methods count from there. */
    long thread(int worker) {
        return partners() + joined * window * span + worker * (slot(slots) + 4L * leaves * splitsBelow(span));
    }

    /** The four rows' leaves in a slot. */
    long slot(int slot) {
        return REGISTERS + 4L * registers + 4L * slot;
    }

    /** The four children of a tree's node of so many rows, from 16 to the span. */
    long children(int rows, int leaf) {
        return slot(slots) + 4L * leaves * (splitsBelow(rows) - 1) + 4L * leaf;
    }

    /** How many splits take a node to nodes of four rows. */
    private static int splitsBelow(int rows) {
        return Integer.numberOfTrailingZeros(rows) / 2 - 1;
    }
}
