/** Tensor contraction on any device. It uses only the public API of the runtime and its plans, and cuBLAS if present. */
@NullMarked
package dev.gyre.runtime.tensor;

import org.jspecify.annotations.NullMarked;
