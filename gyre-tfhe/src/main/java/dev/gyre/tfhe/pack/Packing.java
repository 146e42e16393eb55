package dev.gyre.tfhe.pack;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.List;
import java.util.stream.IntStream;

/** Blocks to packs and back, on any device. Keys go to the device on first use and stay in its cache. */
public final class Packing {
    /** Words in a packed block that has been extracted: its mask under the packing secret, then its body. */
    public static final int EXTRACTED_WORDS = Pack.SHAPE.maskWords() + 1;

    /** The identity on four values: each has four of a block's boxes, centred on it. */
    private static final LookupTable IDENTITY =
            new LookupTable(LookupTable.of(box -> box >> Pack.SHIFT).entries(), (LookupTable.BOX << Pack.SHIFT) / 2);

    private Packing() {}

    /**
     * Packs blocks that have a value of at most 3 and at most one bootstrap's noise, and waits for the result. All packs
     * but the last are full.
     */
    public static List<Pack> pack(Stream stream, PackingKey key, Span<Long> blocks) {
        long count = blocks.count() / Kernels.BLOCK_WORDS;
        if (blocks.count() != count * Kernels.BLOCK_WORDS) {
            throw new IllegalArgumentException(blocks + " does not hold whole blocks");
        }
        int[] glwes = keyswitch(stream, key, blocks);
        return IntStream.range(0, glwes.length / Pack.SHAPE.words())
                .mapToObj(i -> Pack.round(
                        (int) Math.min(Pack.CAPACITY, count - (long) i * Pack.CAPACITY), glwes, i * Pack.SHAPE.words()))
                .toList();
    }

    /** The GLWE of each pack before rounding, as the top halves of its words. */
    static int[] keyswitch(Stream stream, PackingKey key, Span<Long> blocks) {
        long packs = Math.ceilDiv(blocks.count() / Kernels.BLOCK_WORDS, Pack.CAPACITY);
        if (packs == 0) {
            return new int[0];
        }
        try (Scratch scratch = stream.scratch()) {
            Span<Integer> glwes = scratch.allocate(ElementType.INT, packs * Pack.SHAPE.words());
            stream.zero(glwes);
            switch (stream) {
                case HostStream host -> CpuPacker.keyswitch(host, key, blocks, glwes);
                case CudaStream cuda -> CudaPacker.keyswitch(cuda, key, blocks, glwes);
            }
            return stream.readInts(glwes);
        }
    }

    /**
     * Queues one bootstrap for each block that {@link Pack#extract} wrote to {@code extracted}. There is no keyswitch,
     * and the modulus switch is the plain one.
     */
    public static void unpack(Kernels kernels, Stream stream, BootstrapKey key, int[] extracted, Span<Long> blocks) {
        try (Scratch scratch = stream.scratch()) {
            kernels.rotate(stream, key, scratch.upload(Span.of(extracted)), IDENTITY, blocks);
        }
    }
}
