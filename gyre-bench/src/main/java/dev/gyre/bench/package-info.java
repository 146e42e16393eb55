/** {@code gyre bench}: one suite a file. A suite checks the results of what it timed. */
@NullMarked
package dev.gyre.bench;

import org.jspecify.annotations.NullMarked;
