package dev.gyre.tfhe.scan;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.CudaScanKey.NODE;
import static dev.gyre.tfhe.scan.PartnerTree.DEPTH;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Expands the leaves of rows' partners on a GPU, for as many rows at a time as fit its memory. Each joined table's splits
 * write in turn to a part of that memory which is the table's own, where the leaves end up, and to a part that all share.
 */
final class CudaPartners {
    /** The memory for nodes, unless one row's take more. */
    private static final long USUAL_BYTES = 3L << 29;

    /**
     * Rows of a block whose partners are expanded together.
     *
     * @param trees one for each joined table
     */
    record Window(int first, int rows, List<PartnerTree> trees) {}

    private final CudaSplits splits;
    private final List<JoinedLeaves> joined;
    private final List<Span<Integer>> recipes = new ArrayList<>();
    private final Span<Double> memory;

    /** @param nodes as {@link #nodes} gives */
    CudaPartners(CudaSplits splits, Scratch scratch, ScanProgram program, long nodes) {
        this.splits = splits;
        joined = program.joined();
        joined.forEach(table -> recipes.add(scratch.upload(Span.of(ScanCode.roots(table.leaves())))));
        memory = scratch.allocate(DOUBLE, nodes * NODE);
    }

    /** How many nodes to have room for, on a device with so much memory for scratch. A partner takes at most eight a leaf. */
    static long nodes(ScanProgram program, int slice, long memory) {
        long row = 8L * program.joinedLeaves();
        return Math.max(row, Math.min(slice * row, Math.min(USUAL_BYTES, memory / 4) / DOUBLE.bytes(NODE)));
    }

    /** The memory for those, and for a block's picks. */
    static long bytes(ScanProgram program, long nodes) {
        long recipes = program.joined().stream()
                .mapToLong(table -> ScanCode.roots(table.leaves()).length)
                .sum();
        return DOUBLE.bytes(nodes * NODE) + INT.bytes(recipes + (DEPTH + 1L) * N * program.partners());
    }

    /** Cuts rows of a block into windows that fit. */
    List<Window> windows(List<ScanBatch.Partners> partners, int first, int rows) {
        List<PartnerTree> trees = IntStream.range(0, joined.size())
                .mapToObj(table -> partners.get(table).tree(first, first + rows, joined.get(table)))
                .toList();
        Window whole = new Window(first, rows, trees);
        if (rows == 1 || (start(whole, joined.size()) + shared(whole)) * NODE <= memory.count()) return List.of(whole);
        List<Window> halves = new ArrayList<>(windows(partners, first, rows / 2));
        halves.addAll(windows(partners, first + rows / 2, rows - rows / 2));
        return halves;
    }

    /** The words that {@link #expand} reads: each table's picks by depth, and then where each row's partners' leaves will be. */
    IntStream picks(Window window, List<ScanBatch.Partners> partners) {
        IntStream.Builder words = IntStream.builder();
        for (PartnerTree tree : window.trees()) {
            for (int depth = 0; depth < DEPTH; depth++) {
                for (int i = 0; i < tree.count(depth); i++) {
                    words.add(depth == 0 ? tree.node(0, i) : tree.amongChildren(depth, tree.node(depth, i)));
                }
            }
        }
        long[] starts = IntStream.range(0, joined.size())
                .mapToLong(table -> start(window, table))
                .toArray();
        for (int row = window.first(); row < window.first() + window.rows(); row++) {
            for (int table = 0; table < joined.size(); table++) {
                JoinedLeaves own = joined.get(table);
                for (int i = 0; i < own.partners(); i++) {
                    int partner = partners.get(table).rows()[row * own.partners() + i];
                    long place = partner < 0 ? 0 : window.trees().get(table).amongChildren(DEPTH, partner);
                    words.add(
                            Math.toIntExact(starts[table] + place * own.leaves().size()));
                }
            }
        }
        return words.build();
    }

    /**
     * Queues making a window's leaves, in {@link #leaves}.
     *
     * @param picks the window's, and maybe more after them
     * @return those from the places of the first row's partners on
     */
    Span<Integer> expand(Window window, List<ScanBatch.Partners> partners, Span<Integer> picks) {
        long at = 0;
        for (int table = 0; table < joined.size(); table++) {
            PartnerTree tree = window.trees().get(table);
            int leaves = joined.get(table).leaves().size();
            Span<Double> from = from(start(window, table)), to = from(start(window, joined.size()));
            for (int depth = 0; depth < DEPTH && tree.count(0) > 0; depth++) {
                Span<Integer> some = picks.slice(at, tree.count(depth));
                at += some.count();
                if (depth == 0) {
                    splits.roots(
                            partners.get(table).planes(),
                            joined.get(table).planes(),
                            some,
                            recipes.get(table),
                            leaves,
                            from);
                }
                splits.split(depth, from, depth == 0 ? some.slice(0, 0) : some, tree.count(depth), leaves, to);
                Span<Double> written = to;
                to = from;
                from = written;
            }
        }
        return picks.slice(at, picks.count() - at);
    }

    Span<Double> leaves() {
        return memory;
    }

    private Span<Double> from(long node) {
        return memory.slice(node * NODE, memory.count() - node * NODE);
    }

    /** The first node of a table's own part. The shared part follows the last table's. */
    private long start(Window window, int table) {
        return IntStream.range(0, table)
                .mapToLong(before -> children(window, before, DEPTH - 1))
                .sum();
    }

    private long shared(Window window) {
        return IntStream.range(0, joined.size())
                .mapToLong(table -> children(window, table, DEPTH - 2))
                .max()
                .orElse(0);
    }

    /** The nodes that a depth's splits make. No depth makes fewer than the one above it. */
    private long children(Window window, int table, int depth) {
        return 4L
                * window.trees().get(table).count(depth)
                * joined.get(table).leaves().size();
    }
}
