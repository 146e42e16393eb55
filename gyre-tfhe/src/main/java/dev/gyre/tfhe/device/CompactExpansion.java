package dev.gyre.tfhe.device;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.CompactBlocks;
import dev.gyre.tfhe.cuda.KernelImages;
import java.util.List;

/** Turns the parts of {@link CompactBlocks} into whole blocks on a device, so that only 16 bytes a block cross the bus. */
public final class CompactExpansion {
    public static final int DIMENSION = BLOCK_WORDS - 1;

    /** As in compact.cu. */
    private static final int THREADS = 256;

    private static final int BLOCKS_A_PIECE = 64;

    private CompactExpansion() {}

    /** Queues writing one block for each body. */
    public static void expand(Stream stream, int firstTurn, Span<Long> masks, Span<Long> bodies, Span<Long> blocks) {
        int count = Math.toIntExact(bodies.count());
        if (firstTurn < 0
                || firstTurn >= DIMENSION
                || masks.count() != CompactBlocks.maskWords(DIMENSION, firstTurn, count)
                || blocks.count() != (long) count * BLOCK_WORDS) {
            throw new IllegalArgumentException(masks + " and " + bodies + " do not expand to " + blocks);
        }
        if (count == 0) {
            return;
        }
        switch (stream) {
            case CudaStream cuda ->
                cuda.launch(
                        KernelImages.kernel(cuda.device(), "compact"),
                        Grid.of(count, THREADS),
                        firstTurn,
                        masks,
                        bodies,
                        blocks);
            case HostStream host ->
                host.launch("expand a compact list", List.of(masks, bodies, blocks), workers -> {
                    CompactBlocks list = new CompactBlocks(DIMENSION, firstTurn, masks.segment(), bodies.segment());
                    var target = blocks.segment();
                    workers.forEach(Math.ceilDiv(count, BLOCKS_A_PIECE), (_, piece) -> {
                        int first = (int) piece * BLOCKS_A_PIECE;
                        list.expand(
                                first,
                                Math.min(BLOCKS_A_PIECE, count - first),
                                target.asSlice((long) first * BLOCK_WORDS * Long.BYTES));
                    });
                });
        }
    }
}
