/** Rows on their way in: CSV as people save it, Parquet, JDBC and Java objects, read into typed cells. And cells written as CSV. */
@NullMarked
package dev.gyre.sql.csv;

import org.jspecify.annotations.NullMarked;
