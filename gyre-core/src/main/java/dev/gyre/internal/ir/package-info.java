/**
 * The typed graph that tracing records: immutable, and free of blocks, row counts and devices. Of {@code dev.gyre} it
 * uses only {@link dev.gyre.IntType} and {@link dev.gyre.GyreException}.
 */
@NullMarked
package dev.gyre.internal.ir;

import org.jspecify.annotations.NullMarked;
