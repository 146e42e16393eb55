/**
 * SQL text to a syntax tree with positions. The only package that touches JSqlParser; it knows a
 * table's names, but not its types.
 */
@NullMarked
package dev.gyre.sql.query.syntax;

import org.jspecify.annotations.NullMarked;
