/**
 * The key holder's half of a query: a tree of operators from the server's decrypted rows to the answer, and its stored
 * form. It works on clear values, and knows nothing of SQL's syntax or of encryption.
 */
@NullMarked
package dev.gyre.sql.query.client;

import org.jspecify.annotations.NullMarked;
