package dev.gyre.tfhe.pack;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import java.util.function.Supplier;

/**
 * Turns blocks into packs and back, on one device. Keys go to the device on first use and stay in its cache. Every method
 * queues its work and returns.
 */
public interface Packer {
    /** What the packing key takes on the device. */
    long keyBytes();

    /**
     * The packing keyswitch of blocks that have a value of at most 3 and at most one bootstrap's noise.
     *
     * @param glwes as many ints as {@link Packing#glweInts} says
     */
    void pack(Stream stream, Supplier<PackingKey> key, Span<Long> blocks, Span<Integer> glwes);

    /**
     * One bootstrap for each block that {@link Pack#extract} wrote. There is no keyswitch, and the modulus switch is the
     * plain one.
     */
    void unpack(Stream stream, Supplier<BootstrapKey> key, Span<Integer> extracted, Span<Long> blocks);
}
