package dev.gyre.tfhe.pack;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.KernelImages;
import dev.gyre.tfhe.cuda.SeedExpansion;
import dev.gyre.tfhe.kernel.Kernels;

/** The packing keyswitch on a GPU, by the kernel of pack.cu, with the top halves of its key's words resident. */
record CudaPacker(Span<Integer> rows) {
    static final long KEY_BYTES = (long) PackingKey.ROWS * Pack.SHAPE.words() * Integer.BYTES;

    // As in pack.cu.
    private static final int THREADS = 160;
    private static final int SLICE = 8;

    /** Queues the addition of each pack's GLWE to {@code glwes}. */
    static void keyswitch(CudaStream stream, PackingKey key, Span<Long> blocks, Span<Integer> glwes) {
        CudaKernel kernel = KernelImages.kernel(stream.device(), "pack");
        Grid grid = Grid.of(glwes.count() / Pack.SHAPE.words(), PackingKey.INPUT_DIMENSION / SLICE, THREADS);
        try (Lease<CudaPacker> lease =
                stream.device().cache().lease(key.hash(), CudaPacker.class, stream, r -> load(key, r))) {
            stream.launch(
                    kernel,
                    grid,
                    blocks,
                    blocks.count() / Kernels.BLOCK_WORDS,
                    lease.value().rows(),
                    glwes);
        }
    }

    private static CudaPacker load(PackingKey key, Residence residence) {
        CudaStream stream = (CudaStream) residence.stream();
        CudaKernel kernel = KernelImages.kernel(stream.device(), "pack", "pack_key");
        long rowWords = Pack.SHAPE.words();
        Span<Integer> rows = residence.allocate(ElementType.INT, PackingKey.ROWS * rowWords);
        SeedExpansion.inPieces(
                stream,
                key.rows(),
                1,
                (words, firstRow) -> stream.launch(
                        kernel,
                        Grid.covering(words.count(), THREADS),
                        words,
                        words.count(),
                        rows.slice(firstRow * rowWords, words.count())));
        return new CudaPacker(rows);
    }
}
