/**
 * Encrypted tables: schemas, text dictionaries, and files of row groups. Works on typed cells and
 * on {@code dev.gyre}'s keys and ciphertexts; parses neither CSV nor SQL.
 */
@NullMarked
package dev.gyre.sql.table;

import org.jspecify.annotations.NullMarked;
