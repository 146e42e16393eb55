/**
 * The kernels of an NVIDIA GPU. The classes here check sizes, keep keys on the card and launch; the arithmetic is in
 * {@code src/main/cuda}. They touch the runtime, public keys and layers, and never a secret.
 */
@NullMarked
package dev.gyre.tfhe.cuda;

import org.jspecify.annotations.NullMarked;
