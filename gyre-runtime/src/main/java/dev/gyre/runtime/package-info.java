/**
 * Devices, streams, typed spans, memory pools and the per-device cache. This package alone calls the CUDA driver and
 * holds raw addresses; it depends on the JDK and on nothing else.
 */
@NullMarked
package dev.gyre.runtime;

import org.jspecify.annotations.NullMarked;
