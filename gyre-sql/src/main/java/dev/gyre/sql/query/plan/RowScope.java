package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a name is a column of one row, and an aggregate cannot stand.
 *
 * @param bounds the columns that a filter has shown not to be NULL, with the values that it leaves them
 * @param place completes "is not allowed in"
 */
record RowScope(Exprs exprs, TableNames names, Map<Integer, Bounds.Bound> bounds, String place)
        implements Binder.Scope {
    Binder binder(String otherPlace) {
        return new Binder(exprs, new RowScope(exprs, names, bounds, otherPlace));
    }

    @Override
    public @Nullable Typed resolve(Syntax syntax) {
        if (syntax instanceof Syntax.Call call && Functions.isAggregate(call)) {
            throw call.at()
                    .error(
                            ErrorCode.GROUPING_ERROR,
                            call.name() + " is not allowed in " + place
                                    + (place.equals("WHERE") ? "; use HAVING" : ""));
        }
        return syntax instanceof Syntax.Name name ? column(names.column(name)) : null;
    }

    private Typed column(int index) {
        Column column = names.catalog().schema().column(index);
        ColumnType type = column.type();
        Bounds.Bound bound = bounds.get(index);
        Range range = bound == null ? new Range(type.width().min(), type.width().max()) : bound.range();
        boolean nullable = column.nullable() && bound == null;
        boolean empty = names.catalog().rows() == 0;
        Expr value = empty
                ? exprs.constant(null)
                : exprs.input(
                        index, new Expr.Traits(range, nullable, type instanceof ColumnType.Text, !column.clear()));
        return switch (type) {
            // A header alone makes integers of all its columns, so without rows those suit any use.
            case ColumnType.Int _ -> new Typed(value, empty ? SqlType.NULL : SqlType.INTEGER);
            case ColumnType.Decimal decimal -> new Typed(value, SqlType.DECIMAL, decimal.scale(), null);
            case ColumnType.Bool _ -> Typed.bool(value);
            case ColumnType.Date _ -> new Typed(value, SqlType.DATE);
            case ColumnType.Text _ -> new Typed(value, SqlType.TEXT);
        };
    }
}
