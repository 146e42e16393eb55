package dev.gyre.internal.schedule;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.Pool;
import dev.gyre.runtime.PoolStatistics;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Keeps a device's pool within the allowance. A pool keeps the slabs of runs that have ended, and takes new ones if those
 * are too short. Giving slabs back waits for the device, so it is not done between the like runs of one query.
 */
final class SpareSlabs {
    private static final Map<Device, SpareSlabs> OF_DEVICE = Collections.synchronizedMap(new WeakHashMap<>());

    private static final long NONE = -1, SEVERAL = -2;

    /** So many runs of a query go side by side, and the first makes room for them all. */
    private static final int SIDE_BY_SIDE = 3;

    /** The size of the scratch of the runs that have ended since slabs were last given back. */
    private long left = NONE;

    /** The most that those runs' plans took. Buffers that are longer would be cut from the scratch's slabs. */
    private long leftBuffers;

    private SpareSlabs() {}

    static SpareSlabs of(Device device) {
        return OF_DEVICE.computeIfAbsent(device, _ -> new SpareSlabs());
    }

    /** Gives back idle slabs if a run might pass the allowance beside them. It takes {@code bytes} in all, and its plan {@code buffers}. */
    void makeRoom(DeviceContext context, long bytes, long buffers, long scratch) {
        Pool pool = context.device().memory();
        long allowance = context.capacity().allowance();
        if (allowance >= pool.limit()) {
            return;
        }
        long wanted = wanted(bytes, buffers, scratch);
        PoolStatistics now = pool.statistics();
        if (now.largestFree() < wanted && now.reserved() + wanted > allowance) {
            giveBack(pool);
        }
    }

    /** How much of the runs to come may not fit the slabs that are there. */
    private synchronized long wanted(long bytes, long buffers, long scratch) {
        if (!fit(scratch)) {
            return SIDE_BY_SIDE * bytes;
        }
        return left > 0 && buffers > leftBuffers ? bytes : buffers;
    }

    void giveBack(Pool pool) {
        synchronized (this) {
            left = NONE;
            leftBuffers = 0;
        }
        pool.trim();
    }

    /** Notes the end of a run. */
    synchronized void leave(long buffers, long scratch) {
        leftBuffers = Math.max(leftBuffers, buffers);
        left = fit(scratch) ? scratch : SEVERAL;
    }

    private boolean fit(long scratch) {
        return left == NONE || left == scratch;
    }
}
