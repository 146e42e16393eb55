/**
 * Washing, which leaves nothing in a block but its value. It uses the scheme's public key and bootstraps, and knows nothing of integers.
 */
@NullMarked
package dev.gyre.tfhe.wash;

import org.jspecify.annotations.NullMarked;
