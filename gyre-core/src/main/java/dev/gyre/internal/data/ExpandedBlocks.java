package dev.gyre.internal.data;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Blocks as a device holds them, mask and body: what a program gives. */
public record ExpandedBlocks(MemorySegment words, int blockWords) implements LoadableBlocks {
    public static final int FORM = 2;

    @Override
    public int count() {
        return (int) (words.byteSize() / blockBytes());
    }

    @Override
    public ExpandedBlocks slice(int first, int count) {
        return new ExpandedBlocks(words.asSlice(first * blockBytes(), count * blockBytes()), blockWords);
    }

    @Override
    public long payloadWords(int blockWords) {
        return (long) count() * blockWords;
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        target.copyFrom(words);
    }

    @Override
    public void expand(LoadContext place, Span<Long> payload, Span<Long> blocks) {
        place.stream().copy(payload, blocks);
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        out.writeRaw(words);
    }

    public static ExpandedBlocks read(SectionReader in, int count) throws IOException {
        boolean simulated = KnownParameters.isSimulated(in.key());
        int blockWords = simulated ? SimulatedKernels.BLOCK_WORDS : Kernels.BLOCK_WORDS;
        in.requireRoom("the count of blocks", count, (long) blockWords * Long.BYTES);
        MemorySegment words = MemorySegment.ofArray(in.readWords("the blocks", (long) count * blockWords));
        if (simulated) {
            try {
                SimulatedKernels.values(words);
            } catch (IllegalStateException e) {
                throw in.damaged("its simulated blocks are those of an " + e.getMessage());
            }
        }
        return new ExpandedBlocks(words, blockWords);
    }

    private long blockBytes() {
        return (long) blockWords * Long.BYTES;
    }
}
