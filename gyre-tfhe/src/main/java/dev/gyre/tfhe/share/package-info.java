/** A secret in shares: its pieces, who holds which, and the noise under which each piece helps to decrypt. */
@NullMarked
package dev.gyre.tfhe.share;

import org.jspecify.annotations.NullMarked;
