/**
 * Chooses a query's methods, prices them, and runs them over a table. Here is all that the methods share: clear
 * columns, threads, merging and delivery. Never sees a secret key.
 */
@NullMarked
package dev.gyre.sql.query.run;

import org.jspecify.annotations.NullMarked;
