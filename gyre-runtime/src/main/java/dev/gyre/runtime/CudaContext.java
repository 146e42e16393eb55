package dev.gyre.runtime;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls into one GPU's primary context. The context is pushed on the thread's stack before each call and popped after
 * it, so a thread needs no setting up, and keeps any context of its own. Nothing in between can block, so a virtual
 * thread cannot change carriers there.
 */
final class CudaContext {
    /** What {@link #status} gives once the context is released: the driver's own code for that. */
    private static final int DESTROYED = 709;

    private final CudaDriver driver = CudaDriver.get();
    private final MemorySegment push = driver.function("cuCtxPushCurrent_v2");
    private final MemorySegment pop = driver.function("cuCtxPopCurrent_v2");
    private final String name;
    private final int card;
    private final long handle;
    private final Supplier<String> onFault;

    /** Calls share this, and the release takes it alone: no call can reach a context that is gone. */
    private final ReentrantReadWriteLock life = new ReentrantReadWriteLock();

    private boolean released;
    private volatile @Nullable String fault;

    /** {@code onFault} runs when a fatal error is first seen, and names the kernels that may have caused it. */
    CudaContext(String name, int card, Supplier<String> onFault) {
        this.name = name;
        this.card = card;
        this.onFault = onFault;
        handle = CudaDriver.result(
                out -> driver.check("opening " + name, driver.call("cuDevicePrimaryCtxRetain", out, card)));
    }

    /** Calls a driver function, notes a fatal error, and never throws for a status. */
    int status(String function, long... arguments) {
        MemorySegment address = driver.function(function);
        return noted(bound(() -> CudaDriver.call(address, arguments)));
    }

    /** The same, for a function that allocates host memory. A fault is noted on the caller's thread, which may hold a pool's lock. */
    int status(Numa.Placement placement, String function, long... arguments) {
        MemorySegment address = driver.function(function);
        return noted(placement.allocate(() -> bound(() -> CudaDriver.call(address, arguments))));
    }

    private int noted(int status) {
        if (CudaDriver.isFatal(status) && fault == null && !released) {
            fault = name + " is unusable until the process restarts: " + driver.describe(status) + onFault.get();
        }
        return status;
    }

    /** Runs a native call with this context current. */
    int bound(IntSupplier call) {
        life.readLock().lock();
        try {
            if (released) {
                return DESTROYED;
            }
            int status = CudaDriver.call(push, handle);
            if (status != CudaDriver.SUCCESS) {
                return status;
            }
            try {
                return call.getAsInt();
            } finally {
                CudaDriver.call(pop);
            }
        } finally {
            life.readLock().unlock();
        }
    }

    void call(String function, long... arguments) {
        check(function, status(function, arguments));
    }

    void check(String action, int status) {
        if (status != CudaDriver.SUCCESS) {
            requireHealthy();
            if (status == DESTROYED) {
                throw new IllegalStateException(name + " is closed");
            }
            driver.check(action + " on " + name, status);
        }
    }

    boolean isHealthy() {
        return fault == null;
    }

    void requireHealthy() {
        String message = fault;
        if (message != null) {
            throw new DeviceException.Fatal(message);
        }
    }

    void release() {
        life.writeLock().lock();
        try {
            released = true;
            driver.call("cuDevicePrimaryCtxRelease_v2", card);
        } finally {
            life.writeLock().unlock();
        }
    }
}
