/**
 * The result file, and the part of a query that the key's holder finishes after decrypting it.
 * Does not parse or plan.
 */
@NullMarked
package dev.gyre.sql.query.result;

import org.jspecify.annotations.NullMarked;
