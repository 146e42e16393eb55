/**
 * Computing on encrypted integers and booleans.
 *
 * <p>The data's owner holds a {@link dev.gyre.ClientKey}, which turns values into {@link dev.gyre.Ciphertext}s and
 * back. A server holds the {@link dev.gyre.ServerKey}, which has no secret in it, and runs {@link dev.gyre.Program}s on
 * an {@link dev.gyre.Engine}. Keys, ciphertexts, programs and engines may be shared between threads; a {@link
 * dev.gyre.Tracer} and its values belong to one. Bad input gives a {@link dev.gyre.GyreException} that names the cause.
 */
@NullMarked
package dev.gyre;

import org.jspecify.annotations.NullMarked;
