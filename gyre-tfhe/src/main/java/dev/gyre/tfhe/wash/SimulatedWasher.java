package dev.gyre.tfhe.wash;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.util.List;

/** Gives every clear block the same noise, and fails on one that real washing would change. */
public final class SimulatedWasher implements Washer {
    @Override
    public void wash(Stream stream, Span<Long> blocks) {
        ((HostStream) stream).launch("simulated wash", List.of(blocks), _ -> {
            byte[] values = SimulatedKernels.values(blocks.segment());
            for (int i = 0; i < values.length; i++) {
                if (values[i] > 3) {
                    throw new IllegalStateException("unsound circuit: a block to wash holds " + values[i]);
                }
                SimulatedKernels.write(blocks.segment(), i, 1, values[i]);
            }
        });
    }
}
