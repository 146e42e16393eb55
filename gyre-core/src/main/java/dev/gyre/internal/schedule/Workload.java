package dev.gyre.internal.schedule;

import dev.gyre.internal.key.KeyKind;
import java.util.List;
import java.util.Set;

/**
 * What work over rows needs, for any number of rows at a time. It depends on sizes alone, so work can be priced before it
 * has inputs. A row is whatever the work is cut between.
 */
public interface Workload {
    /** The kinds of key that it uses. Only these are read, and charged against the memory limit. */
    Set<KeyKind<?>> keys();

    /** The most device memory that chunks of so many rows take, beside the keys. */
    long bytes(DeviceContext device, long chunkRows);

    /** The same, for all of one device's chunks. */
    default long bytes(DeviceContext device, List<ChunkRange> ranges) {
        return ranges.stream()
                .mapToLong(range -> bytes(device, range.chunkRows()))
                .max()
                .orElse(0);
    }

    /** The part of that which its kernels take for themselves, if that is large enough to need slabs of its own. */
    default long scratchBytes(DeviceContext device, long chunkRows) {
        return 0;
    }

    /** The work in one chunk, in the units in which its thunks report progress. */
    long cost(DeviceContext device, long chunkRows);

    /** How many rows fill a device. Devices get rows in proportion to it, and chunks are cut to multiples of it. */
    default long width(DeviceContext device) {
        return device.capacity().width();
    }

    /** The length that no chunk should pass, whatever memory there is. */
    default long longestChunk(DeviceContext device) {
        return Long.MAX_VALUE;
    }

    /** The memory that chunks are cut to, where the limit allows as much. */
    default long chunkBytes(DeviceContext device) {
        return device.capacity().chunkBytes();
    }

    /** The length below which chunks are not shortened to fit. */
    default long shortestChunk() {
        return 1;
    }
}
