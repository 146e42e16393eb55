/** The table of all forms of blocks, and what goes by it: reading a stored column, and decrypting with a client key. */
@NullMarked
package dev.gyre.internal.forms;

import org.jspecify.annotations.NullMarked;
