package dev.gyre.tfhe.plane;

import static dev.gyre.tfhe.plane.Planes.ROWS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Kernels;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** The kernels of planes in Java. */
sealed class HostPlaneKernels extends PlaneKernels permits SimulatedPlaneKernels {
    private static final long PLANE_BYTES = (long) Planes.WORDS * Long.BYTES;

    HostPlaneKernels(int blockWords) {
        super(blockWords);
    }

    @Override
    void queueExpand(Stream stream, Planes planes, Span<Long> payload, Span<Long> words, int stride) {
        ((HostStream) stream).launch("expand planes", List.of(payload, words), workers -> {
            Planes stored = planes.in(payload.segment());
            MemorySegment target = words.segment();
            workers.forEach((long) planes.stripes() * planes.count(), (_, number) -> {
                int stripe = (int) (number / planes.count());
                int plane = (int) (number % planes.count());
                stored.expand(stripe, plane, target.asSlice(((long) stripe * stride + plane) * PLANE_BYTES));
            });
        });
    }

    @Override
    void queueExtract(Stream stream, Planes stripe, Span<Long> words, Span<Long> blocks) {
        ((HostStream) stream).launch("extract blocks", List.of(words, blocks), workers -> {
            MemorySegment source = words.segment();
            MemorySegment target = blocks.segment();
            workers.forEach(stripe.digits(), (_, digit) -> {
                long[] sum = new long[Planes.WORDS];
                for (long bit = 2 * digit; bit < Math.min(stripe.bits(), 2 * digit + 2); bit++) {
                    for (int j = 0; j < sum.length; j++) {
                        sum[j] += source.getAtIndex(JAVA_LONG, bit * Planes.WORDS + j) << (RAISE + bit % 2);
                    }
                }
                // The mask of coefficient c is a window of the reversed polynomial followed by its negation.
                long[] reversed = new long[2 * ROWS];
                for (int j = 0; j < ROWS; j++) {
                    reversed[j] = sum[ROWS - 1 - j];
                    reversed[ROWS + j] = -reversed[j];
                }
                for (int row = 0, rows = stripe.rows(); row < rows; row++) {
                    int c = Planes.coefficient(stripe.firstRow() + row);
                    long at = ((long) row * stripe.digits() + digit) * Kernels.BLOCK_WORDS;
                    MemorySegment.copy(reversed, ROWS - 1 - c, target, JAVA_LONG, at * Long.BYTES, ROWS);
                    target.setAtIndex(JAVA_LONG, at + ROWS, sum[ROWS + c]);
                }
            });
        });
    }
}
