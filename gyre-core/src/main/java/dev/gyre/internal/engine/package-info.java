/**
 * Runs graphs on devices: cuts them into passes and chunks that fit, and turns routines into thunks. It never sees a
 * secret key.
 */
@NullMarked
package dev.gyre.internal.engine;

import org.jspecify.annotations.NullMarked;
