package dev.gyre.runtime;

/**
 * How to open a device.
 *
 * @param memoryLimit the most bytes of the device's own memory to use, or 0 for the default: 95% of what is free on a
 *     GPU, half the machine's memory on the host
 * @param threads the host device's worker threads
 * @param tracking whether the device's pools name leaks and guard their spans
 */
public record DeviceOptions(long memoryLimit, int threads, boolean tracking) {
    public DeviceOptions {
        if (memoryLimit < 0) {
            throw new IllegalArgumentException("the memory limit cannot be negative: " + memoryLimit);
        }
        if (threads < 1 || threads > 4096) {
            throw new IllegalArgumentException("the number of threads must be from 1 to 4096, not " + threads);
        }
    }

    /** The default limit, a thread for each core, and tracking if the property {@code gyre.memory.tracking} is true. */
    public static DeviceOptions defaults() {
        return new DeviceOptions(
                0, Runtime.getRuntime().availableProcessors(), Boolean.getBoolean("gyre.memory.tracking"));
    }

    /** A copy with this limit; 0 is the default. */
    public DeviceOptions withMemoryLimit(long bytes) {
        return new DeviceOptions(bytes, threads, tracking);
    }

    /** A copy with 1 to 4,096 threads. */
    public DeviceOptions withThreads(int count) {
        return new DeviceOptions(memoryLimit, count, tracking);
    }

    /** A copy with tracking on or off. */
    public DeviceOptions withTracking(boolean on) {
        return new DeviceOptions(memoryLimit, threads, on);
    }
}
