/** The {@code gyre} command: the only code that touches the terminal. */
@NullMarked
package dev.gyre.cli;

import org.jspecify.annotations.NullMarked;
