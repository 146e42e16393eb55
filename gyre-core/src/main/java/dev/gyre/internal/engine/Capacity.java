package dev.gyre.internal.engine;

import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.data.Casting;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.HostDevice;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * A device as the planner sees it.
 *
 * @param width how many bootstraps it runs at once
 * @param batch the most bootstraps in one call of the kernels: about a second's work, between which a run reports its
 *     progress and can be cancelled
 * @param scratchBytes the kernels' own memory for a number of bootstraps
 * @param limit the most memory for a run, keys included
 * @param comfortable the memory for blocks beyond which a longer chunk is no faster
 * @param outputBlocks the results of a chunk beyond which another chunk should compute while they go to the host
 */
public record Capacity(
        long width,
        long batch,
        long keyBytes,
        LongUnaryOperator scratchBytes,
        long limit,
        long comfortable,
        long outputBlocks) {
    private static final long GPU_COMFORTABLE = 16L << 30;
    private static final long HOST_COMFORTABLE = 1L << 30;
    private static final long GPU_OUTPUT_BLOCKS = 8192;
    private static final long WAVES_A_BATCH = 128;

    /** For alignment and guard bytes. */
    private static final long SLACK = 1 << 16;

    static Capacity of(Kernels kernels, ServerMaterial key, long limit) {
        EvaluationKeys keys = key.evaluation();
        Parameters parameters = keys == null ? Parameters.DEFAULT : keys.parameters();
        long width = kernels.width(parameters);
        boolean host = kernels.device() instanceof HostDevice;
        return new Capacity(
                width,
                WAVES_A_BATCH * (kernels.device() instanceof HostDevice cpu ? cpu.threads() : width),
                kernels.keyBytes(parameters)
                        + Compression.reservedBytes(key, kernels, parameters)
                        + Casting.reservedBytes(key, kernels, parameters),
                bootstraps -> kernels.scratchBytes(parameters, bootstraps),
                Math.min(limit, kernels.device().memory().limit()),
                host ? HOST_COMFORTABLE : GPU_COMFORTABLE,
                host ? Long.MAX_VALUE : GPU_OUTPUT_BLOCKS);
    }

    /** A GPU that exists only in a simulation, and has no limit. */
    static Capacity imagined(long width) {
        return new Capacity(width, Long.MAX_VALUE, 0, _ -> 0, Long.MAX_VALUE, GPU_COMFORTABLE, Long.MAX_VALUE);
    }

    /** The same memory, for kernels so fast that layers need no cutting. */
    Capacity inOneBatch() {
        return new Capacity(
                width,
                Long.MAX_VALUE,
                keyBytes,
                bootstraps -> scratchBytes.applyAsLong(Math.min(batch, bootstraps)),
                limit,
                comfortable,
                outputBlocks);
    }

    /** What a run may take beside the keys. */
    long room() {
        return limit - keyBytes;
    }

    /** The most memory that routines take in turn: their blocks, two copies of their inputs on the way, and scratch. */
    long bytes(List<Routine> routines) {
        long blocks = routines.stream().mapToLong(Routine::blocks).max().orElse(0);
        long inputs = routines.stream()
                .mapToLong(routine -> routine.inputs().values().stream()
                        .mapToLong(Routine.Place::blocks)
                        .sum())
                .max()
                .orElse(0);
        // No layer has more bootstraps than the routine has blocks.
        long scratch = scratchBytes.applyAsLong(Math.min(batch, blocks));
        return Math.addExact(
                Math.multiplyExact(Math.addExact(blocks, 2 * inputs), Kernels.BLOCK_BYTES), scratch + SLACK);
    }
}
