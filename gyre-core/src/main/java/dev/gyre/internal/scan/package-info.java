/**
 * Scans as a feature of the engine: their kind of key, their job, and the gate on their noise. Programs come from the
 * compiler in {@code dev.gyre.spi.scan}, and kernels from {@code dev.gyre.tfhe.scan}.
 */
@NullMarked
package dev.gyre.internal.scan;

import org.jspecify.annotations.NullMarked;
