package dev.gyre.internal.data;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_BYTES;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.CompactBlocks;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.kernel.LookupTable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;

/**
 * Blocks in one of TFHE-rs's compact lists that take a bootstrap each to get out: because the list is packed, or lies
 * under a dedicated secret. The owner decrypts them as they are.
 *
 * @param list just the ciphertexts that hold these blocks
 * @param skipped 1 if the first block is the high half of a packed ciphertext, else 0
 */
public record CastBlocks(CompactBlocks list, Origin origin, int skipped, int count) implements LoadableBlocks {
    public static final int FORM = 9;

    /** By whether the block is a boolean, which any digit but 0 makes true; then by its half of the ciphertext. */
    private static final List<LookupTable> TABLES = List.of(
            LookupTable.of(m -> m % 4),
            LookupTable.of(m -> m / 4),
            LookupTable.of(m -> Math.min(m % 4, 1)),
            LookupTable.of(m -> Math.min(m / 4, 1)));

    /** How a list was made. A packed one has block 2i + 4 · (block 2i + 1) in ciphertext i. */
    public record Origin(boolean packed, boolean dedicated, boolean booleans) {
        private int blocksEach() {
            return packed ? 2 : 1;
        }

        private int ciphertexts(int skipped, int blocks) {
            return Math.ceilDiv(skipped + blocks, blocksEach());
        }
    }

    /** Blocks [first, first + count) of a list. */
    public static CastBlocks of(CompactBlocks list, Origin origin, int first, int count) {
        int skipped = first % origin.blocksEach();
        return new CastBlocks(
                list.slice(first / origin.blocksEach(), origin.ciphertexts(skipped, count)), origin, skipped, count);
    }

    @Override
    public CastBlocks slice(int first, int count) {
        return of(list, origin, skipped + first, count);
    }

    @Override
    public long payloadWords(int blockWords) {
        return (long) count * blockWords;
    }

    /** For each block, the ciphertext that holds it. */
    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        for (int block = 0; block < count; block++) {
            list.expand(ciphertextOf(block), 1, target.asSlice(block * BLOCK_BYTES));
        }
    }

    @Override
    public Set<KeyKind<?>> keys() {
        return origin.dedicated ? Set.of(BootstrapKeys.KIND, CastingKey.KIND) : Set.of(BootstrapKeys.KIND);
    }

    @Override
    public void expand(LoadContext place, Span<Long> payload, Span<Long> blocks) {
        Casting.expand(place, List.of(this), payload, blocks);
    }

    /** What takes a block out of its ciphertext. */
    LookupTable tableOf(int block) {
        return TABLES.get((origin.booleans ? 2 : 0) + (skipped + block) % origin.blocksEach());
    }

    private int ciphertextOf(int block) {
        return (skipped + block) / origin.blocksEach();
    }

    @Override
    public byte[] decode(long[] phases) {
        byte[] messages = Encoding.decode(phases);
        byte[] values = new byte[count];
        for (int block = 0; block < count; block++) {
            int message = messages[ciphertextOf(block)];
            // What no honest sender encrypts is passed on as it is, for the caller to refuse.
            boolean valid = message < 1 << (2 * origin.blocksEach());
            values[block] = (byte) (valid ? tableOf(block).get(message) : message);
        }
        return values;
    }

    /** Three flags, an int with {@code skipped}, then the ciphertexts as {@link PublicBlocks} has them. */
    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        out.writeBoolean(origin.packed);
        out.writeBoolean(origin.dedicated);
        out.writeBoolean(origin.booleans);
        out.writeInt(skipped);
        PublicBlocks.writeList(list, out);
    }

    public static CastBlocks read(SectionReader in, int count) throws IOException {
        Origin origin = new Origin(
                in.readBoolean("whether the list is packed"),
                in.readBoolean("whether the public key is dedicated"),
                in.readBoolean("whether the blocks are booleans"));
        int skipped = in.readInt("the first block's half of its ciphertext", 0, origin.blocksEach() - 1);
        return new CastBlocks(
                PublicBlocks.read(in, origin.ciphertexts(skipped, count)).list(), origin, skipped, count);
    }
}
