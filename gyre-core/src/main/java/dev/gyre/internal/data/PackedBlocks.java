package dev.gyre.internal.data;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.key.DecompressionKey;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.pack.Pack;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Compressed blocks, up to 256 to a {@link Pack}. The owner decrypts them as they are; on a device each takes a blind
 * rotation to become a block again. Under a simulated key the packs have zero masks, and so their real size.
 */
public final class PackedBlocks implements LoadableBlocks {
    public static final int FORM = 3;

    private final List<Pack> packs;

    /** Where each pack starts, and last the number of blocks. */
    private final int[] starts;

    public PackedBlocks(List<Pack> packs) {
        this.packs = List.copyOf(packs);
        starts = new int[packs.size() + 1];
        for (int i = 0; i < packs.size(); i++) {
            starts[i + 1] = Math.addExact(starts[i], this.packs.get(i).count());
        }
    }

    public List<Pack> packs() {
        return packs;
    }

    @Override
    public int count() {
        return starts[packs.size()];
    }

    @Override
    public PackedBlocks slice(int first, int count) {
        Objects.checkFromIndexSize(first, count, count());
        int found = Arrays.binarySearch(starts, first);
        List<Pack> parts = new ArrayList<>();
        for (int i = found >= 0 ? found : -found - 2, at = first; at < first + count; at = starts[++i]) {
            parts.add(packs.get(i).slice(at - starts[i], Math.min(first + count, starts[i + 1]) - at));
        }
        return new PackedBlocks(parts);
    }

    @Override
    public long payloadWords(int blockWords) {
        return Math.ceilDiv(extractedInts(count()), 2);
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        for (int i = 0; i < packs.size(); i++) {
            packs.get(i).extract(target.asSlice(extractedInts(starts[i]) * Integer.BYTES));
        }
    }

    @Override
    public Set<KeyKind<?>> keys() {
        return Set.of(DecompressionKey.KIND);
    }

    @Override
    public void expand(LoadContext place, Span<Long> payload, Span<Long> blocks) {
        Span<Integer> extracted = payload.as(ElementType.INT).slice(0, extractedInts(count()));
        place.backend().packer().unpack(place.stream(), place.key().key(DecompressionKey.KIND), extracted, blocks);
    }

    @Override
    public byte[] decode(long[] phases) {
        return Pack.decode(phases);
    }

    /** Each pack is a byte with its count less one, then its bits. */
    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        for (Pack pack : packs) {
            out.writeByte(pack.count() - 1);
            out.writeRaw(MemorySegment.ofArray(pack.bytes()));
        }
    }

    public static PackedBlocks read(SectionReader in, int count) throws IOException {
        List<Pack> packs = new ArrayList<>();
        for (int left = count; left > 0; left -= packs.getLast().count()) {
            int blocks = in.readByte("the size of a pack") + 1;
            if (blocks > left) {
                throw in.damaged("a pack has " + blocks + " blocks, where only " + left + " are due");
            }
            byte[] bits = new byte[Pack.storedBytes(blocks)];
            in.readRaw("a pack", MemorySegment.ofArray(bits));
            packs.add(new Pack(blocks, bits));
        }
        return new PackedBlocks(packs);
    }

    private static long extractedInts(long blocks) {
        return blocks * Pack.EXTRACTED_INTS;
    }
}
