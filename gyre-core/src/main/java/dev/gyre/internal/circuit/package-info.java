/**
 * Circuits over blocks. Each block's range and noise are known here, and {@link dev.gyre.internal.circuit.Circuit}
 * makes no bootstrap that could exceed either. Nothing here knows of integers wider than a block, or of addresses.
 */
@NullMarked
package dev.gyre.internal.circuit;

import org.jspecify.annotations.NullMarked;
