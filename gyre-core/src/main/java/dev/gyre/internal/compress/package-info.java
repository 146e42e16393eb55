/** Compression of results as they leave a device. The kernels are in {@code dev.gyre.tfhe.pack}. */
@NullMarked
package dev.gyre.internal.compress;

import org.jspecify.annotations.NullMarked;
