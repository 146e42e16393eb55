package dev.gyre.server.pg.catalog;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.pg.catalog.PgRelation.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an expression sees: a row, inside the rows of the queries round it.
 *
 * @param peers for an aggregate the rows of the group, and for a window function all rows
 */
record PgRow(
        SystemTables catalog,
        List<@Nullable Object> parameters,
        List<Field> fields,
        List<@Nullable Object> values,
        List<PgRow> peers,
        @Nullable PgRow outer) {
    PgRow inner(List<Field> fields, List<@Nullable Object> values, List<PgRow> peers) {
        return new PgRow(catalog, parameters, fields, values, peers, this);
    }

    @Nullable
    Object get(@Nullable String table, String name) {
        boolean anyTable = false;
        for (PgRow row = this; row != null; row = row.outer) {
            int index = PgRelation.indexOf(row.fields, table, name);
            if (index >= 0) {
                return row.values.get(index);
            }
            anyTable |= !row.fields.isEmpty();
        }
        if (!anyTable) {
            throw new GyreException(
                    ErrorCode.UNDEFINED_COLUMN, "there is no column " + name + ", since the query has no FROM");
        }
        return null;
    }
}
