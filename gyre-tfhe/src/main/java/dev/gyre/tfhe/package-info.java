/**
 * The TFHE scheme on the host: parameters, randomness, keys, encryption and decryption. It uses
 * only the JDK, and knows nothing of devices or of integers wider than a block.
 *
 * <p>Words wrap modulo 2^64. Polynomials are modulo X^N + 1, constant term first. A ciphertext is
 * its mask and then its body; its phase, body minus mask times secret, is plaintext plus noise.
 */
@NullMarked
package dev.gyre.tfhe;

import org.jspecify.annotations.NullMarked;
