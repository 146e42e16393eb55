/** Picks the kernels for a device. It is the only package that knows all the back ends. */
@NullMarked
package dev.gyre.tfhe.device;

import org.jspecify.annotations.NullMarked;
