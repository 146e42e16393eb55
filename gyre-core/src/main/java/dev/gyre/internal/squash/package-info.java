/** Noise squashing: its kind of key and its job. The kernels are in {@code dev.gyre.tfhe.squash}. */
@NullMarked
package dev.gyre.internal.squash;

import org.jspecify.annotations.NullMarked;
