package dev.gyre.internal.schedule;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;

/**
 * The sizes by which work is planned for a device.
 *
 * @param gpu whether the device's memory lies across a bus
 * @param width how many bootstraps it runs at once
 * @param batch the most bootstraps in one call of the kernels: about a second's work, between which a run reports its
 *     progress and can be cancelled
 * @param limit the most memory for a run, keys included
 * @param allowance the most memory for all of one engine's runs together. A run that cannot be cut may take more, alone.
 * @param chunkBytes the memory that chunks are cut to, where the limit allows as much
 */
public record Capacity(boolean gpu, long width, long batch, long limit, long allowance, long chunkBytes) {
    /** With the driver's own memory and the pool's spare slabs, a card then gives up at most 8 GiB. */
    private static final long GPU_ALLOWANCE = 7L << 30;

    /** Three such runs go side by side within the allowance, which keeps a GPU busy. */
    private static final long GPU_CHUNK_BYTES = 2L << 30;

    // A longer chunk is no faster.
    private static final long MOST_GPU_CHUNK_BYTES = 16L << 30;
    private static final long HOST_CHUNK_BYTES = 1L << 30;

    private static final long WAVES_A_BATCH = 128;

    /** {@code limit} is {@link Long#MAX_VALUE} if the caller set none. */
    static Capacity of(Device device, long width, long limit) {
        long pool = device.memory().limit();
        return device instanceof HostDevice host
                ? new Capacity(
                        false, width, WAVES_A_BATCH * host.threads(), Math.min(limit, pool), pool, HOST_CHUNK_BYTES)
                : ofGpu(width, limit, pool);
    }

    static Capacity ofGpu(long width, long limit, long pool) {
        long batch = Math.multiplyExact(WAVES_A_BATCH, width);
        if (limit == Long.MAX_VALUE) {
            return new Capacity(true, width, batch, pool, Math.min(pool, GPU_ALLOWANCE), GPU_CHUNK_BYTES);
        }
        long most = Math.min(limit, pool);
        return new Capacity(
                true, width, batch, most, pool, Math.clamp(most / 4, GPU_CHUNK_BYTES, MOST_GPU_CHUNK_BYTES));
    }
}
