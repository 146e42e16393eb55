package dev.gyre.tfhe.scan;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.CudaScanKey.NODE;
import static dev.gyre.tfhe.scan.PartnerTree.radix;
import static dev.gyre.tfhe.scan.PartnerTree.rowsUnder;
import static dev.gyre.tfhe.scan.ScanKey.SPLITS;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Expands a block's planes into leaves on a GPU. It goes through the rows a slice at a
 * time, and keeps at each depth of the tree only the nodes above the present slice and their siblings.
 */
final class CudaExpansion {
    /**
     * What a slice's leaves may take, unless four rows' take more: so much for each block of the batch, up to the usual.
     * This way a short chunk is also a small one where memory is limited.
     */
    private static final long LEAF_BYTES_A_BLOCK = 448L << 20, USUAL_LEAF_BYTES = 1L << 30;

    /** A slice of fewer rows leaves the card idle, so a program with many leaves may take up to twice the usual. */
    private static final int FULL_SLICE = 256;

    /** A row's products run one after another, so even a program of thousands of leaves gets so many rows, within so many bytes. */
    private static final int LEAST_SLICE = 64;

    private static final long MOST_LEAF_BYTES = 3L << 30;

    private static final int DEPTHS = SPLITS.size() + 1;

    private final CudaSplits splits;
    private final int leaves;
    private final Span<Integer> recipe;
    private final List<Span<Double>> nodes = new ArrayList<>();

    /** At each depth, the subtrees whose nodes are there, from the first to before the end. */
    private final int[] first = new int[DEPTHS], end = new int[DEPTHS];

    CudaExpansion(CudaSplits splits, Scratch scratch, ScanProgram program, int slice) {
        this.splits = splits;
        leaves = program.leaves().size();
        recipe = scratch.upload(Span.of(ScanCode.roots(program.leaves())));
        for (int depth = 0; depth < DEPTHS; depth++) {
            nodes.add(scratch.allocate(DOUBLE, (long) subtrees(depth, slice) * leaves * NODE));
        }
    }

    /** How many rows to expand at a time, on a device with so much memory for scratch: a power of two. */
    static int slice(ScanProgram program, long rows, long memory) {
        long rowBytes = DOUBLE.bytes(NODE) * Math.max(1, program.leaves().size());
        long most = Math.clamp(FULL_SLICE * rowBytes, USUAL_LEAF_BYTES, 2 * USUAL_LEAF_BYTES);
        long wanted = Math.max(
                Math.min(most, Math.ceilDiv(rows, N) * LEAF_BYTES_A_BLOCK),
                Math.min(LEAST_SLICE * rowBytes, MOST_LEAF_BYTES));
        long fit = Math.min(wanted, memory / 4) / rowBytes;
        return Integer.highestOneBit(Math.clamp(Math.min(fit, 2 * Math.min(rows, N) - 1), 4, N));
    }

    /** The memory that the nodes take. */
    static long bytes(ScanProgram program, int slice) {
        long subtrees = IntStream.range(0, DEPTHS).map(d -> subtrees(d, slice)).sum();
        return DOUBLE.bytes(subtrees * program.leaves().size() * NODE);
    }

    /** Queues making the roots of a block. */
    void start(Span<Long> planes) {
        splits.roots(planes, 0, recipe.slice(0, 0), recipe, leaves, nodes.getFirst());
        for (int depth = 0; depth < DEPTHS; depth++) end[depth] = 0;
    }

    /** Queues making the leaves of the block's next slice. */
    void expand(int firstRow, int rows) {
        for (int depth = 0; depth < SPLITS.size(); depth++) {
            if (firstRow < end[depth + 1] * rowsUnder(depth + 1)) continue;
            int from = firstRow / rowsUnder(depth), to = Math.ceilDiv(firstRow + rows, rowsUnder(depth));
            long words = (long) leaves * NODE;
            Span<Double> parents = nodes.get(depth).slice((from - first[depth]) * words, (to - from) * words);
            splits.split(depth, parents, recipe.slice(0, 0), to - from, leaves, nodes.get(depth + 1));
            first[depth + 1] = from * radix(depth);
            end[depth + 1] = to * radix(depth);
        }
    }

    /** The slice's, as [row][leaf]. */
    Span<Double> leaves() {
        return nodes.getLast();
    }

    /** How many subtrees of a depth are kept at once. */
    private static int subtrees(int depth, int slice) {
        return depth == 0 ? 1 : radix(depth - 1) * Math.ceilDiv(slice, rowsUnder(depth - 1));
    }
}
