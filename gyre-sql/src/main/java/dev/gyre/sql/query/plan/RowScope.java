package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Syntax;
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
        Typed value = ColumnValues.of(exprs, names.catalog().schema(), index, this::stored);
        // A header alone makes integers of all its columns, so without rows those suit any use.
        return names.catalog().rows() == 0 && value.type() == SqlType.INTEGER ? value.as(SqlType.NULL) : value;
    }

    private Expr stored(int index) {
        Expr.Traits traits = ColumnValues.traits(names.catalog().schema().column(index));
        Bounds.Bound bound = bounds.get(index);
        return names.catalog().rows() == 0
                ? exprs.constant(null)
                : exprs.input(
                        index,
                        bound == null ? traits : new Expr.Traits(bound.range(), false, traits.text(), traits.secret()));
    }
}
