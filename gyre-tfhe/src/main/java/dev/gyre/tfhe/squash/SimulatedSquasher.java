package dev.gyre.tfhe.squash;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Squashes the clear blocks of {@link SimulatedKernels}, and fails on whatever could go wrong under encryption. The result
 * is a body with no mask and no noise.
 */
public record SimulatedSquasher(long width) implements Squasher {
    public static final int BLOCK_LONGS = 2;

    /** The value, in [0, 32), of the simulated squashed block that starts at {@code blocks[at]}. */
    public static int value(long[] blocks, int at) {
        return Encoding.decode(blocks[at + 1]);
    }

    @Override
    public int blockLongs() {
        return BLOCK_LONGS;
    }

    @Override
    public long keyBytes() {
        return 0;
    }

    @Override
    public long scratchBytes(long blocks) {
        return 0;
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return () -> {};
    }

    @Override
    public void squash(Stream stream, Span<Long> blocks, Span<Long> squashed) {
        long count = Squashing.count(blocks, SimulatedKernels.BLOCK_WORDS, squashed, BLOCK_LONGS);
        ((HostStream) stream).launch("simulated squash", List.of(blocks, squashed), _ -> {
            MemorySegment from = blocks.segment();
            MemorySegment to = squashed.segment();
            for (long i = 0; i < count; i++) {
                long noise = from.getAtIndex(JAVA_LONG, SimulatedKernels.BLOCK_WORDS * i);
                long body = from.getAtIndex(JAVA_LONG, SimulatedKernels.BLOCK_WORDS * i + 1);
                if (noise < 0 || noise > Gate.MAX_NOISE || Encoding.decode(body) >= Encoding.TABLE_SIZE) {
                    throw new IllegalStateException("unsound circuit: squashing the value %d with noise %d"
                            .formatted(Encoding.decode(body), noise));
                }
                to.setAtIndex(JAVA_LONG, BLOCK_LONGS * i, 0);
                to.setAtIndex(JAVA_LONG, BLOCK_LONGS * i + 1, body);
            }
        });
    }
}
