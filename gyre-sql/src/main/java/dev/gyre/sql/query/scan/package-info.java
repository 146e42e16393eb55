/**
 * The scan method: a plan's filter, keys and aggregates as one scan program over a table's planes, with no bootstrap for
 * any row. It is reached only through {@link dev.gyre.sql.query.method.Method}, and holds no secret key.
 */
@NullMarked
package dev.gyre.sql.query.scan;

import org.jspecify.annotations.NullMarked;
