/**
 * Compression of computed blocks: the packing keyswitch, on each kind of device, and the way back through a bootstrap.
 * It uses the scheme's keys and kernels and the runtime, and knows nothing of integers.
 */
@NullMarked
package dev.gyre.tfhe.pack;

import org.jspecify.annotations.NullMarked;
