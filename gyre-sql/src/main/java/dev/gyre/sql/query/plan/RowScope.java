package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Names;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a name is a column of one row, and an aggregate cannot stand.
 *
 * @param bounds the columns that a filter has shown not to be NULL, with their ranges
 * @param place completes "is not allowed in"
 */
record RowScope(Exprs exprs, Catalog catalog, Map<Integer, Range> bounds, String place) implements Binder.Scope {
    Binder binder(String otherPlace) {
        return new Binder(exprs, new RowScope(exprs, catalog, bounds, otherPlace));
    }

    boolean isColumn(Syntax.Name name) {
        return catalog.schema().indexOf(name.name()).isPresent();
    }

    @Override
    public @Nullable Typed resolve(Syntax syntax) {
        return switch (syntax) {
            case Syntax.Name name -> column(name);
            case Syntax.Aggregate aggregate ->
                throw aggregate
                        .at()
                        .error(aggregate.function() + " is not allowed in " + place
                                + (place.equals("WHERE") ? "; use HAVING" : ""));
            default -> null;
        };
    }

    private Typed column(Syntax.Name name) {
        int index = catalog.schema()
                .indexOf(name.name())
                .orElseThrow(() -> name.at()
                        .error("there is no column " + Syntax.Name.spell(name.name()) + "; did you mean "
                                + Syntax.Name.spell(Names.nearest(
                                                name.name(), catalog.schema().names())
                                        .orElseThrow()) + "?"
                                + (name.quoted() ? " Text takes single quotes, as in '" + name.name() + "'" : "")));
        Column column = catalog.schema().column(index);
        ColumnType type = column.type();
        Range range = bounds.getOrDefault(
                index, new Range(type.width().min(), type.width().max()));
        boolean nullable = column.nullable() && !bounds.containsKey(index);
        boolean empty = catalog.rows() == 0;
        Expr value = empty
                ? exprs.constant(null)
                : exprs.input(
                        index, new Expr.Traits(range, nullable, type instanceof ColumnType.Text, !column.clear()));
        return switch (type) {
            // A header alone makes integers of all its columns, so without rows those suit any use.
            case ColumnType.Int _ -> new Typed(value, empty ? SqlType.NULL : SqlType.INTEGER, 0);
            case ColumnType.Decimal decimal -> new Typed(value, SqlType.DECIMAL, decimal.scale());
            case ColumnType.Bool _ -> Typed.bool(value);
            case ColumnType.Date _ -> new Typed(value, SqlType.DATE, 0);
            case ColumnType.Text _ -> new Typed(value, SqlType.TEXT, 0);
        };
    }
}
