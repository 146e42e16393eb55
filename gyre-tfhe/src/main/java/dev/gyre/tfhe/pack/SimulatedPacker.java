package dev.gyre.tfhe.pack;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;

/** Packs the clear blocks of {@link SimulatedKernels}. The masks are zero, and a block that breaks the rule is an error. */
public record SimulatedPacker() implements Packer {
    private static final int SCALE_LOG = Pack.DELTA_LOG - Integer.SIZE;

    @Override
    public long keyBytes() {
        return 0;
    }

    @Override
    public void pack(Stream stream, Supplier<PackingKey> key, Span<Long> blocks, Span<Integer> glwes) {
        if (Packing.begin(stream, blocks, SimulatedKernels.BLOCK_WORDS, glwes)) {
            ((HostStream) stream).launch("simulated packing", List.of(blocks, glwes), _ -> {
                byte[] values = SimulatedKernels.values(blocks.segment());
                MemorySegment target = glwes.segment();
                for (int i = 0; i < values.length; i++) {
                    if (values[i] >= Pack.VALUES) {
                        throw new IllegalStateException("unsound circuit: a block that is packed holds " + values[i]);
                    }
                    long at = Packing.glweInts(i + 1L) - Pack.CAPACITY + i % Pack.CAPACITY;
                    target.setAtIndex(JAVA_INT_UNALIGNED, at, values[i] << SCALE_LOG);
                }
            });
        }
    }

    /** Each block gets one bootstrap's noise. */
    @Override
    public void unpack(Stream stream, Supplier<BootstrapKey> key, Span<Integer> extracted, Span<Long> blocks) {
        ((HostStream) stream).launch("simulated unpacking", List.of(extracted, blocks), _ -> {
            for (long i = 0; i < extracted.count() / Pack.EXTRACTED_INTS; i++) {
                int body = extracted.segment().getAtIndex(JAVA_INT_UNALIGNED, (i + 1) * Pack.EXTRACTED_INTS - 1);
                SimulatedKernels.write(blocks.segment(), i, 1, body >>> SCALE_LOG);
            }
        });
    }
}
