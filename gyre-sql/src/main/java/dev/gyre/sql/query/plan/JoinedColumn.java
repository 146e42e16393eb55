package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Width;

/**
 * A column that a {@link ClearJoin} adds to a fragment's rows.
 *
 * @param column the stored column of the other table, or -1 for the partner's number
 * @param partnerId the id of the column that holds the partner's number
 */
public record JoinedColumn(ClearJoin.Source source, int column, int partnerId) {
    private static final Column NUMBER =
            new Column("the partner's number", new ColumnType.Int(new Width(Long.SIZE, false)), true, true);

    /** Reads a partner's number from the column that has this id. */
    public static Expr partner(Exprs exprs, int id) {
        return exprs.input(id, ColumnValues.traits(NUMBER));
    }

    Column declared() {
        return column < 0 ? NUMBER : source.catalog().column(column);
    }
}
