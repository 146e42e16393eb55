package dev.gyre;

import dev.gyre.runtime.Device;
import java.util.List;

/** How to open an {@link Engine}. It is immutable: each method returns a changed copy. */
public final class EngineOptions {
    private static final EngineOptions DEFAULTS = new EngineOptions("auto", List.of(), Long.MAX_VALUE);

    final String names;
    final List<Device> shared;
    final long memoryLimit;

    private EngineOptions(String names, List<Device> shared, long memoryLimit) {
        this.names = names;
        this.shared = shared;
        this.memoryLimit = memoryLimit;
    }

    /** The best device, and at most 8 GiB of a GPU's memory, unless a program that cannot be cut into chunks needs more. */
    public static EngineOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Devices that the engine opens and closes itself: {@code auto}, {@code cpu}, {@code cuda}, {@code cuda:N}, or a
     * list such as {@code cuda:0,cuda:1}, over which it spreads the rows. Only {@code auto} falls back to the CPU.
     */
    public EngineOptions withDevices(String names) {
        return new EngineOptions(names, List.of(), memoryLimit);
    }

    /**
     * Devices that the caller has opened and will close. Engines for any number of keys may share them: each key is
     * uploaded once, the least recently used gives way when memory is short, and runs that do not fit together wait.
     */
    public EngineOptions withDevices(List<? extends Device> devices) {
        if (devices.isEmpty()) {
            throw new GyreException("an engine needs at least one device");
        }
        return new EngineOptions(names, List.copyOf(devices), memoryLimit);
    }

    /** The most memory that a run takes on each device, keys included. Rows go through in chunks that fit. */
    public EngineOptions withMemoryLimit(long bytes) {
        if (bytes <= 0) {
            throw new GyreException("the memory limit must be positive, not " + bytes);
        }
        return new EngineOptions(names, shared, bytes);
    }
}
