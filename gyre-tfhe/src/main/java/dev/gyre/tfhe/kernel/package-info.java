/**
 * What a device must do for the layers above: add up blocks, keyswitch, and bootstrap through a lookup table. {@link
 * dev.gyre.tfhe.kernel.Layer} describes such work as plain data, and {@link dev.gyre.tfhe.kernel.Kernels} runs it.
 * Nothing here touches a secret key.
 */
@NullMarked
package dev.gyre.tfhe.kernel;

import org.jspecify.annotations.NullMarked;
