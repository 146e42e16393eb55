package dev.gyre.internal.data;

import dev.gyre.container.SectionWriter;
import dev.gyre.tfhe.Encoding;
import java.io.IOException;

/** An immutable run of blocks, in one of the forms that blocks are stored in. */
public sealed interface BlockData permits LoadableBlocks, FinalBlocks {
    /** No run is longer, so that each fits Java's arrays and a lying count costs little. */
    int MAX_COUNT = 1 << 22;

    int count();

    /** Shares this run's memory. */
    BlockData slice(int first, int count);

    /** Whether the form holds only whole values, and so is cut only between them. */
    default boolean holdsWholeValues() {
        return false;
    }

    /** Each block's value, from 0 to 31, from the phases that a {@link Decryptor} found. It needs no secret. */
    default byte[] decode(long[] phases) {
        return Encoding.decode(phases);
    }

    /** Writes the byte that names the form, then the blocks. */
    void write(SectionWriter out) throws IOException;
}
