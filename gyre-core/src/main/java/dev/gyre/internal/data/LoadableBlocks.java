package dev.gyre.internal.data;

import dev.gyre.internal.key.KeyKind;
import dev.gyre.runtime.Span;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A form that can be put on a device, and so be computed on. */
public non-sealed interface LoadableBlocks extends BlockData {
    /** How many words must go to a device whose blocks have {@code blockWords}. */
    long payloadWords(int blockWords);

    /** Writes those words. */
    void writePayload(MemorySegment target, int blockWords);

    /** The kinds of key that {@link #expand} needs. */
    default Set<KeyKind<?>> keys() {
        return Set.of();
    }

    /** Queues turning the payload into blocks with at most one bootstrap's noise. Both spans are just large enough. */
    void expand(LoadContext place, Span<Long> payload, Span<Long> blocks);
}
