/**
 * From a graph to layers of gates: lowering to a circuit, the choice of strategy, scheduling, and block addresses. It
 * knows a device only by how many bootstraps it runs at once, and nothing of keys or chunks.
 */
@NullMarked
package dev.gyre.internal.compile;

import org.jspecify.annotations.NullMarked;
