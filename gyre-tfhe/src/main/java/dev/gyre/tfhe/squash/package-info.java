/**
 * Noise squashing: a bootstrap into ciphertexts modulo 2^128, whose noise is so far below their scale that threshold
 * decryption can drown it. It builds on the 128-bit FFT and on a device's ordinary keyswitch, and knows nothing of
 * integers.
 */
@NullMarked
package dev.gyre.tfhe.squash;

import org.jspecify.annotations.NullMarked;
