package dev.gyre.runtime;

/** A point in a stream, done when all the work queued before it is. It needs no closing. */
public abstract sealed class Event permits HostEvent, CudaEvent {
    private final Device device;

    Event(Device device) {
        this.device = device;
    }

    /** The device of the stream that recorded it. */
    public final Device device() {
        return device;
    }

    /**
     * Whether the work before the event has finished.
     *
     * @throws DeviceException if it failed
     */
    public final boolean isDone() {
        boolean passed = hasPassed();
        if (passed) {
            requireSuccess();
        }
        return passed;
    }

    /**
     * Blocks until the work before the event has finished.
     *
     * @throws DeviceException if it failed
     */
    public final void synchronize() {
        awaitPassing();
        requireSuccess();
    }

    /** Whether the work no longer touches memory, having finished or failed. Never throws. */
    abstract boolean hasPassed();

    abstract void awaitPassing();

    abstract void requireSuccess();
}
