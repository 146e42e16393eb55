/**
 * Integer algorithms as circuits over two-bit digits. They leave range checks, noise and sharing to {@link
 * dev.gyre.internal.circuit.Circuit}, and know nothing of graphs or addresses.
 */
@NullMarked
package dev.gyre.internal.integer;

import org.jspecify.annotations.NullMarked;
