/**
 * Encrypted tables: encrypt a CSV file, run SQL on it with the server key alone, and decrypt the exact answer. Never
 * touches the terminal.
 */
@NullMarked
package dev.gyre.sql;

import org.jspecify.annotations.NullMarked;
