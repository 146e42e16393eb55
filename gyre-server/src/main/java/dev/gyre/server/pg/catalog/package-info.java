/**
 * PostgreSQL's system catalog, as far as clients read it. Each client, and each version of it, asks in SQL of its own. So
 * this is a small interpreter of PostgreSQL's {@code SELECT} over tables that are made from the list of Gyre's tables.
 * It never sees a row of one.
 *
 * <p>It is lenient, to serve clients that it has not met: a system table that it lacks is empty, a column that it lacks
 * is NULL, and a function that it lacks is an error only if a row reaches it.
 */
@NullMarked
package dev.gyre.server.pg.catalog;

import org.jspecify.annotations.NullMarked;
