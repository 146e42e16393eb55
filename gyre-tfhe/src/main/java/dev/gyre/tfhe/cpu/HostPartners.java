package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.scan.PartnerTree.DEPTH;

import dev.gyre.runtime.Workers;
import dev.gyre.tfhe.scan.JoinedLeaves;
import dev.gyre.tfhe.scan.PartnerTree;
import dev.gyre.tfhe.scan.ScanBatch;
import dev.gyre.tfhe.scan.Selector;
import java.util.List;
import java.util.function.IntFunction;

/** The leaves of the partners of one window of a block's rows. They lie as [joined table][distinct partner][leaf]. */
final class HostPartners {
    private final List<JoinedLeaves> joined;
    private final List<ScanBatch.Partners> partners;
    private final ScanCells cells;
    private final PartnerTree[] trees;

    /** The first cell of each table's leaves, and the cell after the last. */
    private final long[] starts;

    HostPartners(ScanBatch batch, int block, ScanCells cells, long firstCell) {
        joined = batch.program().joined();
        partners = batch.partnersOf(block);
        this.cells = cells;
        trees = new PartnerTree[joined.size()];
        starts = new long[joined.size() + 1];
        starts[0] = firstCell;
    }

    /** Makes the leaves for the block's rows from {@code from} to before {@code to}, in the place of the last window's. */
    void expand(int from, int to, Workers workers, IntFunction<TreeWalker> walkers) {
        for (int index = 0; index < trees.length; index++) {
            int table = index;
            JoinedLeaves own = joined.get(table);
            PartnerTree tree = partners.get(table).tree(from, to, own);
            trees[table] = tree;
            starts[table + 1] =
                    starts[table] + (long) tree.count(DEPTH) * own.leaves().size();
            int pairs = Math.ceilDiv(own.leaves().size(), 2);
            workers.forEach((long) tree.count(0) * pairs, (worker, task) -> {
                int stripe = tree.node(0, (int) (task / pairs));
                walkers.apply(worker)
                        .toCut(
                                partners.get(table).planes().segment(),
                                (long) stripe * own.planes() * ScanBatch.PLANE_WORDS,
                                own.leaves(),
                                2 * (int) (task % pairs),
                                new StripeCut(table, stripe * N));
            });
        }
    }

    /** The address of a selector's leaf at one level, for a row of the window. */
    long leaf(Selector selector, int level, int row) {
        int table = selector.table();
        int partner = partners.get(table).rows()[row * joined.get(table).partners() + selector.partner()];
        return address(table, partner, selector.leaves().get(level));
    }

    private long address(int table, int partner, int leaf) {
        return cells.cell(starts[table]
                + (long) trees[table].rowsBefore(partner)
                        * joined.get(table).leaves().size()
                + leaf);
    }

    private final class StripeCut implements TreeWalker.Cut {
        private final int table, firstRow;

        StripeCut(int table, int firstRow) {
            this.table = table;
            this.firstRow = firstRow;
        }

        @Override
        public int span() {
            return 1;
        }

        @Override
        public boolean wants(int from, int to) {
            return trees[table].rowsBefore(firstRow + from) < trees[table].rowsBefore(firstRow + to);
        }

        @Override
        public long place(int row, int leaf) {
            return address(table, firstRow + row, leaf);
        }
    }
}
