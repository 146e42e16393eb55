/**
 * The kernels for the host device. {@link dev.gyre.tfhe.cpu.CpuKernels} is the way in. Nothing here touches a secret key;
 * only the generated {@code Passes} and {@code VectorPath} touch the Vector API; and only {@code VectorCore} makes raw
 * addresses.
 */
@NullMarked
package dev.gyre.tfhe.cpu;

import org.jspecify.annotations.NullMarked;
