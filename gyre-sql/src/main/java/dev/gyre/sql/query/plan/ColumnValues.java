package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Labels;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Companion;
import dev.gyre.sql.table.Schema;
import java.util.List;
import java.util.function.IntFunction;

/** From what a file stores of a column to its value in SQL. */
final class ColumnValues {
    private ColumnValues() {}

    /** What is known of a {@linkplain Schema#storedSize stored column} before any filter. */
    static Expr.Traits traits(Column column) {
        ColumnType type = column.type();
        Range range = type instanceof ColumnType.Enumerated(List<String> labels)
                ? Range.of(0, labels.size() - 1L)
                : new Range(type.width().min(), type.width().max());
        return new Expr.Traits(range, column.nullable(), type instanceof ColumnType.Text, !column.clear());
    }

    /** One of the table's columns, given the input that reads each stored column. */
    static Typed of(Exprs exprs, Schema schema, int column, IntFunction<Expr> stored) {
        ColumnType type = schema.column(column).type();
        Expr value = switch (type) {
            case ColumnType.Enumerated(List<String> labels) -> new Labels(exprs).of(stored.apply(column), labels);
            case ColumnType.Varchar _ ->
                exprs.unsealed(
                        stored.apply(column),
                        stored.apply(schema.companion(Companion.Kind.SEALED, column)),
                        stored.apply(schema.companion(Companion.Kind.HASH, column)));
            default -> stored.apply(column);
        };
        return new Typed(value, SqlType.of(type), SqlType.scaleOf(type), null).orderedBy(EnumOrder.of(type));
    }
}
