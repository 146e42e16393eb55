package dev.gyre.internal.data;

import static dev.gyre.tfhe.device.CompactExpansion.DIMENSION;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.CompactBlocks;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.device.CompactExpansion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Blocks encrypted with a public key: a body each, and a mask for every 2,048. */
public record PublicBlocks(CompactBlocks list) implements LoadableBlocks {
    public static final int FORM = 4;

    /** Under a simulated key, the blocks are the same as the owner's own. */
    public static BlockData encrypt(PublicMaterial key, byte[] digits) {
        CompactPublicKey real = key.expanded();
        if (real == null) {
            return SeededBlocks.simulated(digits);
        }
        CompactBlocks list = real.encrypt(digits, SecretRandom.create());
        return key.dedicated()
                ? CastBlocks.of(list, new CastBlocks.Origin(false, true, false), 0, digits.length)
                : new PublicBlocks(list);
    }

    @Override
    public int count() {
        return list.count();
    }

    @Override
    public PublicBlocks slice(int first, int count) {
        return new PublicBlocks(list.slice(first, count));
    }

    @Override
    public long payloadWords(int blockWords) {
        return maskWords() + count();
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        target.copyFrom(list.masks());
        target.asSlice(list.masks().byteSize()).copyFrom(list.bodies());
    }

    @Override
    public void expand(LoadContext place, Span<Long> payload, Span<Long> blocks) {
        CompactExpansion.expand(
                place.stream(),
                list.firstTurn(),
                payload.slice(0, maskWords()),
                payload.slice(maskWords(), count()),
                blocks);
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        writeList(list, out);
    }

    static void writeList(CompactBlocks list, SectionWriter out) throws IOException {
        out.writeInt(list.firstTurn());
        out.writeRaw(list.masks());
        out.writeRaw(list.bodies());
    }

    public static PublicBlocks read(SectionReader in, int count) throws IOException {
        if (KnownParameters.isSimulated(in.key())) {
            throw in.damaged("a simulated column has encrypted blocks");
        }
        int firstTurn = in.readInt("the first block's place in its mask", 0, DIMENSION - 1);
        long[] masks = in.readWords("the masks", CompactBlocks.maskWords(DIMENSION, firstTurn, count));
        long[] bodies = in.readWords("the blocks", count);
        return new PublicBlocks(
                new CompactBlocks(DIMENSION, firstTurn, MemorySegment.ofArray(masks), MemorySegment.ofArray(bodies)));
    }

    private long maskWords() {
        return list.masks().byteSize() / Long.BYTES;
    }
}
