package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A join that the server makes in the clear, with a table that has at most one row for each key. It adds columns to a
 * fragment's rows: one that says whether a row has a partner, and then the partner's values, or NULLs. No stored row
 * is repeated, so none enters a total twice.
 *
 * @param table the other table's name, for people to read
 * @param keys clear expressions of the fragment's row
 * @param ids of the columns that it adds
 * @param partners their values, by their keys, none of which is NULL
 */
public record ClearJoin(
        String table,
        List<Expr> keys,
        List<Integer> ids,
        Map<List<@Nullable Object>, List<@Nullable Object>> partners) {
    /** The value of one of its columns, in a row that has these keys. */
    public @Nullable Object value(int id, List<@Nullable Object> key) {
        List<@Nullable Object> partner = partners.get(key);
        int place = ids.indexOf(id);
        return place == 0 ? Values.of(partner != null) : partner == null ? null : partner.get(place - 1);
    }
}
