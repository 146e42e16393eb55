/**
 * Plans: immutable trees of thunks over symbolic buffers, which any number of threads run on any device. It uses only
 * the public API of {@link dev.gyre.runtime}.
 */
@NullMarked
package dev.gyre.runtime.plan;

import org.jspecify.annotations.NullMarked;
