/**
 * Threshold decryption of squashed ciphertexts. The dealer splits the squashing secret into shares, each party answers a
 * result with a signed <em>part</em>, and enough parts together decrypt that result.
 */
@NullMarked
package dev.gyre.internal.squash.parts;

import org.jspecify.annotations.NullMarked;
