package dev.gyre.tfhe.scan;

import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Kernels;

/**
 * Runs scans on one device, under one owner's key. The key goes to the device on first use and stays in its cache.
 *
 * <p>Any number of threads may call at once. Scratch comes from the device's pool.
 */
public interface ScanKernels {
    /** The most device memory that the key takes. */
    long keyBytes();

    /** The most scratch that {@link #run} takes for a batch of so many rows. It is bounded. */
    long scratchBytes(ScanProgram program, long rows);

    /** Makes the key resident, and keeps it so until the result is closed. Calling it is optional. */
    Kernels.Hold hold(Stream stream);

    /** Queues the program for every row of the batch, and returns. A short block costs only what its rows need. */
    void run(Stream stream, ScanBatch batch);
}
