/**
 * Expressions over exact integers and text, with SQL's NULL, and their evaluation in the clear.
 * Knows nothing of SQL's syntax or of encryption.
 */
@NullMarked
package dev.gyre.sql.query.expr;

import org.jspecify.annotations.NullMarked;
