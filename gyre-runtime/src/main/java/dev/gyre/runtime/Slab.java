package dev.gyre.runtime;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One contiguous piece of memory, as the system gave it.
 *
 * @param device null for a caller's own array or segment
 * @param segment null if the host cannot address the memory
 * @param release gives the memory back to the system
 */
record Slab(
        @Nullable Device device,
        MemoryKind kind,
        long address,
        long bytes,
        @Nullable MemorySegment segment,
        Runnable release) {}
