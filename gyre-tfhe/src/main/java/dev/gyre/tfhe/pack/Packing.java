package dev.gyre.tfhe.pack;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.cpu.InnerProducts;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.LookupTable;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Blocks to packs and back, on any device. Keys go to the device on first use and stay in its cache. On a device a pack
 * is a GLWE ciphertext of which only the top half of each word is kept; all packs of a call but the last are full.
 */
public final class Packing {
    /** The identity on four values: each has four of a block's boxes, centred on it. */
    private static final LookupTable IDENTITY =
            new LookupTable(LookupTable.of(box -> box >> Pack.SHIFT).entries(), (LookupTable.BOX << Pack.SHIFT) / 2);

    private Packing() {}

    /** What the packing key takes on a device. */
    public static long keyBytes(Device device) {
        return device instanceof CudaDevice ? CudaPacker.KEY_BYTES : CpuPacker.KEY_BYTES;
    }

    /** The size of the GLWE ciphertexts of so many blocks. */
    public static long glweInts(long blocks) {
        return Math.multiplyExact(Math.ceilDiv(blocks, Pack.CAPACITY), Pack.SHAPE.words());
    }

    /** Queues the packing keyswitch of blocks that have a value of at most 3 and at most one bootstrap's noise. */
    public static void keyswitch(Stream stream, PackingKey key, Span<Long> blocks, Span<Integer> glwes) {
        if (begin(stream, blocks, Kernels.BLOCK_WORDS, glwes)) {
            switch (stream) {
                case HostStream host -> CpuPacker.keyswitch(host, key, blocks, glwes, InnerProducts.best());
                case CudaStream cuda -> CudaPacker.keyswitch(cuda, key, blocks, glwes);
            }
        }
    }

    /** The same for the simulated kernels' blocks. The masks are zero, and a block that breaks the rule is an error. */
    public static void simulate(HostStream stream, Span<Long> blocks, Span<Integer> glwes) {
        if (begin(stream, blocks, SimulatedKernels.BLOCK_WORDS, glwes)) {
            stream.launch("simulated packing", List.of(blocks, glwes), _ -> {
                byte[] values = SimulatedKernels.values(blocks.segment());
                MemorySegment target = glwes.segment();
                for (int i = 0; i < values.length; i++) {
                    if (values[i] >= Pack.VALUES) {
                        throw new IllegalStateException("unsound circuit: a block that is packed holds " + values[i]);
                    }
                    long at = glweInts(i + 1L) - Pack.CAPACITY + i % Pack.CAPACITY;
                    target.setAtIndex(JAVA_INT_UNALIGNED, at, values[i] << (Pack.DELTA_LOG - Integer.SIZE));
                }
            });
        }
    }

    /** Checks the sizes, queues clearing the sums, and says whether there is anything to add to them. */
    private static boolean begin(Stream stream, Span<Long> blocks, int blockWords, Span<Integer> glwes) {
        if (blocks.count() % blockWords != 0 || glwes.count() != glweInts(blocks.count() / blockWords)) {
            throw new IllegalArgumentException(blocks + " does not pack into " + glwes);
        }
        stream.zero(glwes);
        return blocks.count() > 0;
    }

    /** Rounds the GLWE ciphertexts of so many blocks, once they have left the device. */
    public static List<Pack> round(int[] glwes, long blocks) {
        List<Pack> packs = new ArrayList<>();
        for (long first = 0; first < blocks; first += Pack.CAPACITY) {
            packs.add(Pack.round((int) Math.min(Pack.CAPACITY, blocks - first), glwes, (int) glweInts(first)));
        }
        return packs;
    }

    /**
     * Queues one bootstrap for each block that {@link Pack#extract} wrote. There is no keyswitch, and the modulus switch
     * is the plain one.
     */
    public static void unpack(
            Kernels kernels, Stream stream, BootstrapKey key, Span<Integer> extracted, Span<Long> blocks) {
        kernels.rotate(stream, key, extracted, IDENTITY, blocks);
    }
}
