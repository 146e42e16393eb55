package dev.gyre.tfhe.squash;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Kernels;

/** Squashes blocks on one device: really, with one owner's keys, or simulated. Any number of threads may call at once. */
public sealed interface Squasher permits RealSquasher, SimulatedSquasher {
    /** The longs of a squashed block. The last is the high half of its body. */
    int blockLongs();

    /** How many blocks the device squashes at once. */
    long width();

    /** The most device memory that its keys take, beside those of ordinary bootstraps. */
    long keyBytes();

    /** The most scratch that squashing so many blocks takes. */
    long scratchBytes(long blocks);

    /** Makes the 128-bit key resident, and keeps it so until the result is closed. Calling it is optional. */
    Kernels.Hold hold(Stream stream);

    /**
     * Queues one 128-bit bootstrap for each block. As for any bootstrap, a block's value is at most 15, and its noise at
     * most five times a bootstrap's.
     */
    void squash(Stream stream, Span<Long> blocks, Span<Long> squashed);
}
