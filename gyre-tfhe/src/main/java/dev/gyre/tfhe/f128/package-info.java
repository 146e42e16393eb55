/**
 * Products of polynomials modulo X^N + 1 and 2^128, by an FFT in double-double arithmetic. It uses the runtime and the
 * CPU's choice of vector width, and knows nothing of keys.
 *
 * <p>A 128-bit word is two longs, the low one first. As a torus value, x stands for x / 2^128 modulo 1.
 */
@NullMarked
package dev.gyre.tfhe.f128;

import org.jspecify.annotations.NullMarked;
