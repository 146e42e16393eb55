package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.Workers;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.ScanBatch;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One block of a scan on the host's threads: the walk through its trees, as {@link ScanMemory} cuts them. */
final class HostScan {
    private final ScanBatch batch;
    private final int block;
    private final ScanSchedule schedule;
    private final ScanSpectra key;
    private final VectorPath path;
    private final ScanCells cells;
    private final Workers workers;
    private final ScanMemory memory;
    private final int[] placements;
    private final BitSet placed = new BitSet();
    private final @Nullable Walker[] walkers;

    /** A total is added to under one of these. */
    private final Object[] locks = new Object[64];

    /** {@code firstRow} counts the rows of the batch's earlier blocks. */
    HostScan(
            ScanBatch batch,
            int block,
            long firstRow,
            ScanSchedule schedule,
            ScanSpectra key,
            VectorPath path,
            ScanCells cells,
            Workers workers) {
        this.batch = batch;
        this.block = block;
        this.schedule = schedule;
        this.key = key;
        this.path = path;
        this.cells = cells;
        this.workers = workers;
        int rows = batch.rows().get(block);
        memory = ScanMemory.of(batch.program(), schedule, workers.count(), rows);
        Objects.checkFromToIndex(
                0, memory.thread(workers.count()) * SPECTRA, cells.scratch().byteSize());
        placements = batch.placements().slice(2 * firstRow, 2L * rows).segment().toArray(JAVA_INT);
        for (int row = 0; row < rows; row++)
            placed.set(row, batch.places(placements[2 * row], placements[2 * row + 1]));
        walkers = new Walker[workers.count()];
        Arrays.setAll(locks, _ -> new Object());
    }

    void run() {
        int span = memory.span(), window = memory.window() * span;
        for (int row = placed.nextSetBit(0); row >= 0; row = placed.nextSetBit(row / span * span + window)) {
            int first = row / span * span;
            workers.forEach(
                    Math.ceilDiv(memory.leaves(), 2),
                    (worker, pair) -> walker(worker).toCut(2 * (int) pair, first, first + window));
            workers.forEach(memory.window(), (worker, node) -> {
                long nodes = cells.cell(memory.cut((int) node, 0));
                walker(worker).belowCut(nodes, SPECTRA, first + (int) node * span, span);
            });
        }
    }

    /** Only that worker's thread ever comes here with its number. */
    private Walker walker(int worker) {
        Walker walker = walkers[worker];
        if (walker == null) {
            walker = new Walker(memory.thread(worker));
            walkers[worker] = walker;
        }
        return walker;
    }

    private boolean anyPlaced(int from, int to) {
        int next = placed.nextSetBit(from);
        return next >= 0 && next < to;
    }

    /** One thread's part. */
    private final class Walker {
        private final long first;
        private final Splitter splitter;
        private final Accumulators accumulators;
        private final long[] plane = new long[ScanBatch.PLANE_WORDS];
        private final long[][] roots = new long[2][ScanBatch.PLANE_WORDS];
        private @Nullable ScalarRing scalar;

        Walker(long first) {
            this.first = first;
            splitter = new Splitter(cells, key, first);
            accumulators = new Accumulators(cells, schedule, key, memory, first);
        }

        /** The vector kernels may take over between any two splits or products. */
        private HostTransform ring() {
            if (path.ready()) return VectorTransform.of(key.layout());
            if (scalar == null) scalar = new ScalarRing(key.layout(), cells.scratch(), key.data());
            return scalar;
        }

        /** Makes the nodes at the cut for the rows [from, to), in the tree of a leaf and that of the next. */
        void toCut(int leaf, int from, int to) {
            MemorySegment planes = batch.planes().segment();
            long[] halves = pair(leaf, cells.cell(first + ScanMemory.PATH), ScanMemory.PATH_CELLS * SPECTRA);
            for (int tree = 0; tree < halves.length; tree++) {
                long[] root = roots[tree];
                Arrays.fill(root, 0);
                for (Leaf.Raised raised :
                        batch.program().leaves().get(leaf + tree).planes()) {
                    long at = batch.planeAt(block, raised.plane()) * Long.BYTES, factor = raised.factor();
                    MemorySegment.copy(planes, JAVA_LONG, at, plane, 0, plane.length);
                    for (int j = 0; j < root.length; j++) root[j] += plane[j] * factor;
                }
            }
            splitter.root(ring(), roots, halves);
            for (int half = 0; half < 2; half++) {
                aboveCut(leaf, halves[0] + half * SPECTRA, halves[0] + 2 * SPECTRA, half * N / 2, N / 2, from, to);
            }
        }

        private void aboveCut(int leaf, long node, long children, int row, int rows, int from, int to) {
            if (!anyPlaced(Math.max(row, from), Math.min(row + rows, to))) return;
            long[] nodes = pair(leaf, node, ScanMemory.PATH_CELLS * SPECTRA);
            if (rows == memory.span()) {
                for (int tree = 0; tree < nodes.length; tree++) {
                    cells.copy(nodes[tree], cells.cell(memory.cut((row - from) / rows, leaf + tree)), SPECTRA);
                }
                return;
            }
            splitter.split(ring(), nodes, rows, pair(leaf, children, ScanMemory.PATH_CELLS * SPECTRA));
            for (int c = 0; c < 4; c++) {
                aboveCut(leaf, children + c * SPECTRA, children + 4 * SPECTRA, row + c * rows / 4, rows / 4, from, to);
            }
        }

        /** An address for a leaf's tree and, unless that is the last, one for the next tree. */
        private long[] pair(int leaf, long address, long stride) {
            return leaf + 1 < memory.leaves() ? new long[] {address, address + stride} : new long[] {address};
        }

        /** Runs the program for the rows of one node of each tree. The nodes lie {@code stride} bytes apart. */
        void belowCut(long nodes, long stride, int row, int rows) {
            if (!anyPlaced(row, row + rows)) return;
            if (rows == 4) {
                for (ScanSchedule.Action action : schedule.actions()) run(action, nodes, stride, row);
                return;
            }
            long children = cells.cell(first) + memory.children(rows, 0) * SPECTRA;
            for (int leaf = 0; leaf < memory.leaves(); leaf += 2) {
                long[] from = pair(leaf, nodes + leaf * stride, stride);
                splitter.split(ring(), from, rows, pair(leaf, children + 4L * leaf * SPECTRA, 4 * SPECTRA));
            }
            // A nested loop stays on this thread, and ends if the stream is aborted.
            workers.forEach(
                    4, (_, c) -> belowCut(children + c * SPECTRA, 4 * SPECTRA, row + (int) c * rows / 4, rows / 4));
        }

        private void run(ScanSchedule.Action action, long nodes, long stride, int firstRow) {
            HostTransform ring = ring();
            switch (action) {
                case ScanSchedule.LastSplit(List<Integer> leaves) -> {
                    long[] from = new long[leaves.size()], to = new long[leaves.size()];
                    Arrays.setAll(from, i -> nodes + leaves.get(i) * stride);
                    Arrays.setAll(to, i -> accumulators.leaf(leaves.get(i), 0));
                    splitter.split(ring, from, 4, to);
                }
                case ScanSchedule.Multiply step -> {
                    for (int row = 0; row < 4; row++) {
                        if (placed.get(firstRow + row)) accumulators.multiply(ring, step, row);
                    }
                }
                case ScanSchedule.AddToTotal step -> {
                    for (int row = placed.nextSetBit(firstRow), next; row >= 0 && row < firstRow + 4; row = next) {
                        int slot = placements[2 * row];
                        accumulators.emit(ring.points(), step.value(), row - firstRow, placements[2 * row + 1]);
                        next = placed.nextSetBit(row + 1);
                        if (next < 0 || next >= firstRow + 4 || placements[2 * next] != slot) {
                            Object lock = locks[(31 * slot + step.output()) & (locks.length - 1)];
                            accumulators.flush(batch.totals().segment(), batch.totalAt(slot, step.output()), lock);
                        }
                    }
                }
            }
        }
    }
}
