/** Clear matrices times wide ciphertexts: the proof that a product decrypts, and its run. Nothing here bootstraps. */
@NullMarked
package dev.gyre.internal.linear;

import org.jspecify.annotations.NullMarked;
