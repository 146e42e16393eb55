package dev.gyre.internal.data;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Freshly encrypted blocks: a body each, and the seed of their masks.
 *
 * @param firstBlock how many masks of the seed's stream come before these
 */
public record SeededBlocks(MaskSeed seed, long firstBlock, MemorySegment bodies) implements LoadableBlocks {
    public static final int FORM = 1;

    /** Encrypts under a new seed. */
    public static SeededBlocks encrypt(OwnerSecrets owner, byte[] digits) {
        if (owner.isSimulated()) {
            return simulated(digits);
        }
        SeededRows rows = owner.keys().encrypt(digits, SecretRandom.create());
        return new SeededBlocks(rows.seed(), 0, rows.bodies());
    }

    /** Bodies with no masks and no noise. */
    static SeededBlocks simulated(byte[] digits) {
        long[] bodies = new long[digits.length];
        Arrays.setAll(bodies, i -> Encoding.encode(digits[i]));
        return new SeededBlocks(new MaskSeed.AesCtr(Bits128.ZERO), 0, MemorySegment.ofArray(bodies));
    }

    @Override
    public int count() {
        return (int) (bodies.byteSize() / Long.BYTES);
    }

    @Override
    public SeededBlocks slice(int first, int count) {
        return new SeededBlocks(
                seed, firstBlock + first, bodies.asSlice((long) first * Long.BYTES, (long) count * Long.BYTES));
    }

    @Override
    public long payloadWords(int blockWords) {
        return count();
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        target.copyFrom(bodies);
    }

    @Override
    public void expand(LoadContext place, Span<Long> payload, Span<Long> blocks) {
        place.evaluator().expand(place.stream(), seed, firstBlock, payload, blocks);
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        out.writeBytes(seed.encoded());
        out.writeInt((int) firstBlock);
        out.writeRaw(bodies);
    }

    public static SeededBlocks read(SectionReader in, int count) throws IOException {
        MaskSeed seed = in.readSeed("the blocks");
        int firstBlock = in.readInt("the first block's place in its seed", 0, MAX_COUNT - count);
        return new SeededBlocks(seed, firstBlock, MemorySegment.ofArray(in.readWords("the blocks", count)));
    }
}
