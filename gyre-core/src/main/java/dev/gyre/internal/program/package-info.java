/**
 * A program as work for the scheduler: it checks the inputs, cuts the graph at its reductions into passes over the rows,
 * and turns each pass's routines into thunks.
 */
@NullMarked
package dev.gyre.internal.program;

import org.jspecify.annotations.NullMarked;
