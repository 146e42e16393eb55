package dev.gyre.tfhe.scan;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.CudaScanKey.NODE;
import static dev.gyre.tfhe.scan.CudaScanKey.SPLITS;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.KernelImages;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Expands a block's planes into leaves on a GPU, by the kernels of scan_expand.cu. It goes through the rows a slice at a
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

    private static final int MOST_ROUND_LEVELS = 6;
    private static final int DEPTHS = SPLITS.size() + 1;

    private final CudaStream stream;
    private final CudaScanKey key;
    private final int leaves;
    private final int roundLevels;
    private final Span<Integer> recipe;
    private final List<Span<Double>> nodes = new ArrayList<>();

    /** At each depth, the subtrees whose nodes are there, from the first to before the end. */
    private final int[] first = new int[DEPTHS], end = new int[DEPTHS];

    /** @param sharedBytes what a block of threads may use */
    CudaExpansion(
            CudaStream stream, Scratch scratch, CudaScanKey key, ScanProgram program, int slice, int sharedBytes) {
        this.stream = stream;
        this.key = key;
        leaves = program.leaves().size();
        roundLevels = Math.min(MOST_ROUND_LEVELS, sharedBytes / (NODE * Double.BYTES) - 1);
        recipe = scratch.upload(Span.of(ScanCode.roots(program)));
        for (int depth = 0; depth < DEPTHS; depth++) {
            nodes.add(scratch.allocate(DOUBLE, (long) subtrees(depth, slice) * leaves * NODE));
        }
    }

    /** How many rows to expand at a time, on a device with so much memory for scratch: a power of two. */
    static int slice(ScanProgram program, long rows, long memory) {
        long rowBytes = DOUBLE.bytes(NODE) * Math.max(1, program.leaves().size());
        long most = Math.clamp(FULL_SLICE * rowBytes, USUAL_LEAF_BYTES, 2 * USUAL_LEAF_BYTES);
        long fit = Math.min(Math.min(most, memory / 4), Math.ceilDiv(rows, N) * LEAF_BYTES_A_BLOCK) / rowBytes;
        return Integer.highestOneBit(Math.clamp(Math.min(fit, 2 * Math.min(rows, N) - 1), 4, N));
    }

    /** The memory that the nodes take. */
    static long bytes(ScanProgram program, int slice) {
        long subtrees = IntStream.range(0, DEPTHS).map(d -> subtrees(d, slice)).sum();
        return DOUBLE.bytes(subtrees * program.leaves().size() * NODE);
    }

    /** Queues making the roots of a block. */
    void start(Span<Long> planes) {
        stream.launch(kernel("scan_roots"), Grid.of(leaves, 128), planes, recipe, key.twiddles(), nodes.getFirst());
        for (int depth = 0; depth < DEPTHS; depth++) end[depth] = 0;
    }

    /** Queues making the leaves of the block's next slice, and returns them, as [row][leaf]. */
    Span<Double> expand(int firstRow, int rows) {
        for (int depth = 0; depth < SPLITS.size(); depth++) {
            if (firstRow < end[depth + 1] * rowsUnder(depth + 1)) continue;
            int from = firstRow / rowsUnder(depth), to = Math.ceilDiv(firstRow + rows, rowsUnder(depth));
            split(depth, from - first[depth], to - from);
            first[depth + 1] = from * radix(depth);
            end[depth + 1] = to * radix(depth);
        }
        return nodes.getLast();
    }

    private void split(int depth, int from, int subtrees) {
        ScanKey.Keyswitches split = SPLITS.get(depth);
        int count = subtrees * leaves;
        int levels = Math.ceilDiv(split.levels(), Math.ceilDiv(split.levels(), roundLevels));
        int ahead = 2 * stream.device().properties().multiprocessors();
        int turn = 2 * N / (split.stride() * radix(depth));
        int[] stage = {count, leaves, split.stride(), turn, split.bits(), split.levels(), levels, ahead};
        stream.launch(
                kernel(depth == 0 ? "scan_split_roots" : "scan_split"),
                Grid.of(Math.ceilDiv(count, 2), 256).withSharedBytes((levels + 1) * NODE * Double.BYTES),
                MemorySegment.ofArray(stage),
                nodes.get(depth).slice((long) from * leaves * NODE, (long) count * NODE),
                key.of(split),
                key.twiddles(),
                nodes.get(depth + 1));
    }

    private CudaKernel kernel(String name) {
        return KernelImages.kernel(stream.device(), "scan_expand", name);
    }

    private static int radix(int depth) {
        return depth == 0 ? 2 : 4;
    }

    private static int rowsUnder(int depth) {
        return depth == SPLITS.size() ? 1 : N / SPLITS.get(depth).stride();
    }

    /** How many subtrees of a depth are kept at once. */
    private static int subtrees(int depth, int slice) {
        return depth == 0 ? 1 : radix(depth - 1) * Math.ceilDiv(slice, rowsUnder(depth - 1));
    }
}
