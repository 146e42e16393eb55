/** What this JVM's vectors can do, for the CPU kernels of Gyre's own modules. It is no public API. */
@NullMarked
package dev.gyre.runtime.simd;

import org.jspecify.annotations.NullMarked;
