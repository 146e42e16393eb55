package dev.gyre.sql.table;

import dev.gyre.tfhe.plane.Planes;
import org.jspecify.annotations.Nullable;

/**
 * One encrypted column of one row group in its stored form, for a scan. Both parts start at the first row of a stripe.
 *
 * @param values the bits of each value's two's complement; all 0 under a NULL
 * @param present in a nullable column, one bit that is 1 where there is a value
 */
public record ColumnPlanes(Planes values, @Nullable Planes present) {}
