package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.CudaScanKey.NODE;
import static dev.gyre.tfhe.scan.ScanKey.SPLITS;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.KernelImages;
import java.lang.foreign.MemorySegment;

/**
 * Launches the kernels of scan_expand.cu. Nodes lie as [subtree][leaf]. Each launch takes <em>picks</em>, the places of the
 * stripes or subtrees that it is to read, or an empty span for the first ones in order.
 */
final class CudaSplits {
    private static final int MOST_ROUND_LEVELS = 6;

    private final CudaStream stream;
    private final CudaScanKey key;
    private final int roundLevels;

    /** @param sharedBytes what a block of threads may use */
    CudaSplits(CudaStream stream, CudaScanKey key, int sharedBytes) {
        this.stream = stream;
        this.key = key;
        roundLevels = Math.min(MOST_ROUND_LEVELS, sharedBytes / (NODE * Double.BYTES) - 1);
    }

    /** Queues making the roots of the picked stripes, or of the first, from their planes and {@link ScanCode#roots}. */
    void roots(
            Span<Long> planes,
            int planesAStripe,
            Span<Integer> picks,
            Span<Integer> recipe,
            int leaves,
            Span<Double> roots) {
        stream.launch(
                kernel("scan_roots"),
                Grid.of(Math.max(1, picks.count()) * leaves, 128),
                planes,
                picks,
                picks.count() == 0 ? 0 : planesAStripe,
                recipe,
                leaves,
                key.twiddles(),
                roots);
    }

    /** Queues splitting so many subtrees of a depth. */
    void split(int depth, Span<Double> nodes, Span<Integer> picks, int subtrees, int leaves, Span<Double> children) {
        ScanKey.Keyswitches split = SPLITS.get(depth);
        int count = subtrees * leaves;
        int levels = Math.ceilDiv(split.levels(), Math.ceilDiv(split.levels(), roundLevels));
        int ahead = 2 * stream.device().properties().multiprocessors();
        int turn = 2 * N / (split.stride() * PartnerTree.radix(depth)), picked = picks.count() == 0 ? 0 : 1;
        int[] stage = {count, leaves, split.stride(), turn, split.bits(), split.levels(), levels, ahead, picked};
        stream.launch(
                kernel(depth == 0 ? "scan_split_roots" : "scan_split"),
                Grid.of(Math.ceilDiv(count, 2), 256).withSharedBytes((levels + 1) * NODE * Double.BYTES),
                MemorySegment.ofArray(stage),
                nodes,
                picks,
                key.of(split),
                key.twiddles(),
                children.slice(0, (long) count * PartnerTree.radix(depth) * NODE));
    }

    private CudaKernel kernel(String name) {
        return KernelImages.kernel(stream.device(), "scan_expand", name);
    }
}
