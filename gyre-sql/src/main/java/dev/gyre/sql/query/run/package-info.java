/**
 * The server's side: a plan to programs, and those over a table's rows. Never sees a secret key.
 */
@NullMarked
package dev.gyre.sql.query.run;

import org.jspecify.annotations.NullMarked;
