/** CSV as people save it, read into typed cells; and cells written as CSV. Touches no key and no ciphertext. */
@NullMarked
package dev.gyre.sql.csv;

import org.jspecify.annotations.NullMarked;
