package dev.gyre.internal.data;

import dev.gyre.IntType;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.runtime.Span;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** An immutable run of blocks, in one of the forms that blocks are kept in. */
public sealed interface BlockData
        permits CastBlocks,
                ClearBlocks,
                SeededBlocks,
                ExpandedBlocks,
                PackedBlocks,
                PlaneBlocks,
                PublicBlocks,
                SquashedBlocks {
    /** No run is longer, so that each fits Java's arrays and a lying count costs little. */
    int MAX_COUNT = 1 << 22;

    int count();

    /** Shares this run's memory. */
    BlockData slice(int first, int count);

    /** How many words must go to a device whose blocks have {@code blockWords}. */
    long payloadWords(int blockWords);

    /** Writes those words. */
    void writePayload(MemorySegment target, int blockWords);

    /** The kinds of key that {@link #expand} needs. */
    default Set<KeyKind<?>> keys() {
        return Set.of();
    }

    /** Queues turning the payload into blocks with at most one bootstrap's noise. Both spans are just large enough. */
    void expand(Workplace place, Span<Long> payload, Span<Long> blocks);

    /** Each block's value, from 0 to 31. */
    byte[] decrypt(OwnerSecrets owner);

    /** Writes the byte that names the form, then the blocks. */
    void write(SectionWriter out) throws IOException;

    static BlockData read(SectionReader in, IntType type, int count) throws IOException {
        int form = in.readByte("the form of the blocks");
        return switch (form) {
            case ClearBlocks.FORM -> ClearBlocks.read(in, count);
            case SeededBlocks.FORM -> SeededBlocks.read(in, count);
            case ExpandedBlocks.FORM -> ExpandedBlocks.read(in, count);
            case SquashedBlocks.FORM -> SquashedBlocks.read(in, type, count);
            case PackedBlocks.FORM -> PackedBlocks.read(in, count);
            case PlaneBlocks.FORM -> PlaneBlocks.read(in, type, count);
            case PublicBlocks.FORM -> PublicBlocks.read(in, count);
            case CastBlocks.FORM -> CastBlocks.read(in, count);
            default -> throw in.damaged("the blocks have the unknown form " + form);
        };
    }
}
