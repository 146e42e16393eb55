package dev.gyre.tfhe.pack;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.cuda.KernelImages;
import dev.gyre.tfhe.cuda.SeedExpansion;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.function.Supplier;

/** The packing keyswitch on a GPU, by the kernel of pack.cu, with the top halves of its key's words resident. */
public record CudaPacker(Kernels kernels) implements Packer {
    private static final long KEY_BYTES = (long) PackingKey.ROWS * Pack.SHAPE.words() * Integer.BYTES;

    // As in pack.cu.
    private static final int THREADS = 160;
    private static final int SLICE = 8;

    private record Resident(Span<Integer> rows) {}

    @Override
    public long keyBytes() {
        return KEY_BYTES;
    }

    @Override
    public void pack(Stream stream, Supplier<PackingKey> key, Span<Long> blocks, Span<Integer> glwes) {
        if (Packing.begin(stream, blocks, Kernels.BLOCK_WORDS, glwes)) {
            keyswitch((CudaStream) stream, key.get(), blocks, glwes);
        }
    }

    @Override
    public void unpack(Stream stream, Supplier<BootstrapKey> key, Span<Integer> extracted, Span<Long> blocks) {
        kernels.rotate(stream, key.get(), extracted, Packing.IDENTITY, blocks);
    }

    /** Queues the addition of each pack's GLWE to {@code glwes}. */
    private static void keyswitch(CudaStream stream, PackingKey key, Span<Long> blocks, Span<Integer> glwes) {
        CudaKernel kernel = KernelImages.kernel(stream.device(), "pack");
        Grid grid = Grid.of(glwes.count() / Pack.SHAPE.words(), PackingKey.INPUT_DIMENSION / SLICE, THREADS);
        try (Lease<Resident> lease =
                stream.device().cache().lease(key.hash(), Resident.class, stream, r -> load(key, r))) {
            stream.launch(
                    kernel,
                    grid,
                    blocks,
                    blocks.count() / Kernels.BLOCK_WORDS,
                    lease.value().rows(),
                    glwes);
        }
    }

    private static Resident load(PackingKey key, Residence residence) {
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
        return new Resident(rows);
    }
}
