/**
 * Computing on encrypted integers and booleans.
 *
 * <p>The data's owner holds a {@link dev.gyre.ClientKey}, which turns values into {@link dev.gyre.Ciphertext}s and
 * back. A server holds the {@link dev.gyre.ServerKey}, which has no secret in it, and runs {@link dev.gyre.Program}s on
 * an {@link dev.gyre.Engine}. Everything but the engine is immutable, and everything may be shared between threads.
 * Bad input gives an {@link java.lang.IllegalArgumentException} whose message names the cause.
 */
@NullMarked
package dev.gyre;

import org.jspecify.annotations.NullMarked;
