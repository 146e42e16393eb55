package dev.gyre.tfhe.pack;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.function.Supplier;

/** Packs on the host's threads. */
public record HostPacker(Kernels kernels) implements Packer {
    @Override
    public long keyBytes() {
        return FourierPackingKey.KEY_BYTES;
    }

    @Override
    public void pack(Stream stream, Supplier<PackingKey> key, Span<Long> blocks, Span<Integer> glwes) {
        if (Packing.begin(stream, blocks, Kernels.BLOCK_WORDS, glwes)) {
            FourierPackingKey.keyswitch((HostStream) stream, key.get(), blocks, glwes, 0);
        }
    }

    @Override
    public void unpack(Stream stream, Supplier<BootstrapKey> key, Span<Integer> extracted, Span<Long> blocks) {
        kernels.rotate(stream, key.get(), extracted, Packing.IDENTITY, blocks);
    }
}
