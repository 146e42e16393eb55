/**
 * Keys in shares. A {@link dev.gyre.internal.share.Committee} names who may sign, the server signs each result, each party
 * answers with a signed <em>part</em>, and enough parts together decrypt that result.
 */
@NullMarked
package dev.gyre.internal.share;

import org.jspecify.annotations.NullMarked;
