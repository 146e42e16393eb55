/**
 * Washing: its kind of key and its job. The kernels are in {@code dev.gyre.tfhe.wash}.
 */
@NullMarked
package dev.gyre.internal.wash;

import org.jspecify.annotations.NullMarked;
