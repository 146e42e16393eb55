package dev.gyre.runtime;

import java.util.concurrent.locks.LockSupport;

/**
 * A driver event. Its handle is reused as soon as it is seen to have passed, which is why it needs no closing. Waiting
 * polls: that holds no lock and no carrier thread, and costs no core during a long kernel.
 */
final class CudaEvent extends Event {
    private static final int DISABLE_TIMING = 2;
    private static final long SPIN_NANOS = 5_000_000;
    private static final long LONGEST_NAP_NANOS = 200_000;

    private final CudaDevice device;
    private final Runnable onSuccess;

    /** Zero once the event has passed. */
    private long handle;

    private int status;

    /** Records an event. If that fails, the stream is drained instead, so that passing still means what it says. */
    CudaEvent(CudaDevice device, long stream, Runnable onSuccess) {
        super(device);
        this.device = device;
        this.onSuccess = onSuccess;
        CudaContext context = device.context;
        Long spare = device.spareEvents.poll();
        handle = spare != null ? spare : CudaDriver.result(out -> context.status("cuEventCreate", out, DISABLE_TIMING));
        if (handle == 0 || context.status("cuEventRecord", handle, stream) != CudaDriver.SUCCESS) {
            pass(context.status("cuStreamSynchronize", stream));
        }
    }

    private void pass(int outcome) {
        status = outcome;
        if (handle != 0) {
            device.spareEvents.add(handle);
            handle = 0;
        }
        if (outcome == CudaDriver.SUCCESS) {
            onSuccess.run();
        }
    }

    /** Makes a stream wait for this event. */
    synchronized void holdBack(long stream) {
        if (handle != 0) {
            device.context.call("cuStreamWaitEvent", stream, handle, 0);
        }
    }

    @Override
    synchronized boolean hasPassed() {
        if (handle != 0) {
            int outcome = device.context.status("cuEventQuery", handle);
            if (outcome != CudaDriver.NOT_READY) {
                pass(outcome);
            }
        }
        return handle == 0;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only lets other pollers run; nothing depends on it.
    void awaitPassing() {
        long start = System.nanoTime();
        boolean interrupted = false;
        while (!hasPassed()) {
            long waited = System.nanoTime() - start;
            if (waited < SPIN_NANOS) {
                Thread.yield();
            } else {
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(Math.min(waited / 128, LONGEST_NAP_NANOS));
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    synchronized void requireSuccess() {
        device.context.check("queued work", status);
    }
}
