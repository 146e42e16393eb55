/**
 * Who speaks for a key in shares. A {@link dev.gyre.internal.share.Committee} names who may sign: the server signs each
 * result, and each party its answer to one. Nothing here touches a ciphertext.
 */
@NullMarked
package dev.gyre.internal.share;

import org.jspecify.annotations.NullMarked;
