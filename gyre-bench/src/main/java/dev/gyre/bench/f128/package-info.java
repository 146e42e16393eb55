/** The suite of the 128-bit transform, and of the squashing that is built on it. */
@NullMarked
package dev.gyre.bench.f128;

import org.jspecify.annotations.NullMarked;
