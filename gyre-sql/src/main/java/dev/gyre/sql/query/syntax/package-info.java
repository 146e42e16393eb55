/** SQL text to a syntax tree with positions, in one pass. It knows nothing of any table. */
@NullMarked
package dev.gyre.sql.query.syntax;

import org.jspecify.annotations.NullMarked;
