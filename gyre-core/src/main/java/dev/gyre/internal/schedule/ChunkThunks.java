package dev.gyre.internal.schedule;

import dev.gyre.runtime.plan.Thunk;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a device does with its chunks of some work.
 *
 * @param <R> a piece of the result
 */
@FunctionalInterface
public interface ChunkThunks<R> {
    /**
     * The thunks for all of one device's chunks. They report each chunk's cost with {@link Thunk#progress}, and give
     * their results to {@code sink} in the order of the rows. They must have no other effect, since the scheduler may
     * drop an attempt and ask again.
     */
    Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<R> sink);
}
