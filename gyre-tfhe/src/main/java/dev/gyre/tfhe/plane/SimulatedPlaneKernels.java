package dev.gyre.tfhe.plane;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** For planes with no masks. They expand as any others do, and a block comes straight from its row's bodies. */
final class SimulatedPlaneKernels extends HostPlaneKernels {
    SimulatedPlaneKernels() {
        super(SimulatedKernels.BLOCK_WORDS);
    }

    @Override
    void queueBlocks(Stream stream, Planes stripe, Span<Long> blocks) {
        ((HostStream) stream).launch("simulated blocks from planes", List.of(blocks), _ -> {
            MemorySegment target = blocks.segment();
            long at = 0;
            for (int row = 0, rows = stripe.rows(); row < rows; row++) {
                for (int bit = 0; bit < stripe.bits(); bit += 2) {
                    long high = bit + 1 < stripe.bits() ? stripe.body(row, bit + 1) : 0;
                    target.setAtIndex(JAVA_LONG, at++, 1); // as for any input, one bootstrap's noise
                    target.setAtIndex(JAVA_LONG, at++, (stripe.body(row, bit) + 2 * high) << RAISE);
                }
            }
        });
    }
}
