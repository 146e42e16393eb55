/** A program's graph in a file. What is read is held to every rule that tracing keeps, since the compiler trusts a graph. */
@NullMarked
package dev.gyre.internal.saved;

import org.jspecify.annotations.NullMarked;
