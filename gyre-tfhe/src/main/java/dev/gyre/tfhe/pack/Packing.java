package dev.gyre.tfhe.pack;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.ArrayList;
import java.util.List;

/**
 * What all {@link Packer}s share. On a device a pack is a GLWE ciphertext of which only the top half of each word is kept;
 * all packs of a call but the last are full.
 */
public final class Packing {
    /** The identity on four values: each has four of a block's boxes, centred on it. */
    static final LookupTable IDENTITY =
            new LookupTable(LookupTable.of(box -> box >> Pack.SHIFT).entries(), (LookupTable.BOX << Pack.SHIFT) / 2);

    private Packing() {}

    /** The size of the GLWE ciphertexts of so many blocks. */
    public static long glweInts(long blocks) {
        return Math.multiplyExact(Math.ceilDiv(blocks, Pack.CAPACITY), Pack.SHAPE.words());
    }

    /** Checks the sizes, queues clearing the sums, and says whether there is anything to add to them. */
    static boolean begin(Stream stream, Span<Long> blocks, int blockWords, Span<Integer> glwes) {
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
}
