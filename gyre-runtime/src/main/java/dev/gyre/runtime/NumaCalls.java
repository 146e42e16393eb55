package dev.gyre.runtime;

import java.lang.foreign.MemorySegment;
import java.util.BitSet;

/** What {@link Numa} asks of the system. Placement is only ever for speed, so a call that is refused does nothing. */
interface NumaCalls {
    /** Whether the calls are allowed, and the process was not started with a memory policy of its own. */
    boolean mayPlace();

    /** Takes the pages that this thread touches first from these nodes in turn, while they have room. */
    void allocateOn(BitSet nodes);

    /** Moves the whole pages of some memory to a node, if it has room. */
    void move(MemorySegment memory, int node);

    /** Keeps this thread on these CPUs. */
    void runOn(BitSet cpus);
}
