package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gyre.runtime.Workers;
import dev.gyre.tfhe.scan.ScanBatch;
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
    private final HostPartners partners;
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
        partners = new HostPartners(batch, block, cells, memory.partners());
        walkers = new Walker[workers.count()];
        Arrays.setAll(locks, _ -> new Object());
    }

    void run() {
        int span = memory.span(), window = memory.window() * span;
        for (int row = placed.nextSetBit(0); row >= 0; row = placed.nextSetBit(row / span * span + window)) {
            int first = row / span * span;
            workers.forEach(
                    Math.ceilDiv(memory.leaves(), 2),
                    (worker, pair) -> walker(worker)
                            .trees
                            .toCut(
                                    batch.planes().segment(),
                                    batch.planeAt(block, 0),
                                    batch.program().leaves(),
                                    2 * (int) pair,
                                    new WindowCut(first, first + window)));
            partners.expand(
                    first, Math.min(first + window, batch.rows().get(block)), workers, worker -> walker(worker).trees);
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

    /** The nodes at the cut, for the rows of one window. */
    private final class WindowCut implements TreeWalker.Cut {
        private final int first, end;

        WindowCut(int first, int end) {
            this.first = first;
            this.end = end;
        }

        @Override
        public int span() {
            return memory.span();
        }

        @Override
        public boolean wants(int from, int to) {
            return anyPlaced(Math.max(first, from), Math.min(end, to));
        }

        @Override
        public long place(int row, int leaf) {
            return cells.cell(memory.cut((row - first) / span(), leaf));
        }
    }

    /** One thread's part. */
    private final class Walker {
        private final long first;
        private final Splitter splitter;
        private final Accumulators accumulators;
        private final TreeWalker trees;
        private @Nullable ScalarRing scalar;

        Walker(long first) {
            this.first = first;
            splitter = new Splitter(cells, key, first);
            accumulators = new Accumulators(cells, schedule, key, memory, partners, first);
            trees = new TreeWalker(cells, splitter, this::ring, first);
        }

        /** The vector kernels may take over between any two splits or products. */
        private HostTransform ring() {
            if (path.ready()) return VectorTransform.of(key.layout());
            if (scalar == null) scalar = new ScalarRing(key.layout(), cells.scratch(), key.data());
            return scalar;
        }

        private long[] pair(int leaf, long address, long stride) {
            return TreeWalker.pair(leaf, memory.leaves(), address, stride);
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
                        if (placed.get(firstRow + row)) accumulators.multiply(ring, step, firstRow + row);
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
