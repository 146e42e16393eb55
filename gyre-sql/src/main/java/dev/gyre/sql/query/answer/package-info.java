/**
 * Finishes a query at the server, so that its result holds the answer alone. It takes the operators that the key holder would
 * have run, and runs them under encryption on <em>slots</em>: places that each hold a row or, in secret, none.
 */
@NullMarked
package dev.gyre.sql.query.answer;

import org.jspecify.annotations.NullMarked;
