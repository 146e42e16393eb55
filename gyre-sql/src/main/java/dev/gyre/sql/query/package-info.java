/**
 * A query from its text to its result file. The packages below form a chain: {@code expr},
 * {@code syntax}, {@code result}, {@code plan} and {@code run}.
 */
@NullMarked
package dev.gyre.sql.query;

import org.jspecify.annotations.NullMarked;
