package dev.gyre.sql.query.plan;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Values;

/** An expression with its SQL type. A decimal's expression gives its value times 10^scale. */
record Typed(Expr expr, SqlType kind, int scale) {
    static Typed of(Exprs exprs, Cell cell) {
        Expr value = exprs.constant(Values.of(cell));
        return switch (cell) {
            case Cell.Null _ -> new Typed(value, SqlType.NULL, 0);
            case Cell.Int _ -> new Typed(value, SqlType.INTEGER, 0);
            case Cell.Decimal decimal ->
                new Typed(value, SqlType.DECIMAL, decimal.value().scale());
            case Cell.Bool _ -> bool(value);
            case Cell.Date _ -> new Typed(value, SqlType.DATE, 0);
            case Cell.Text _ -> new Typed(value, SqlType.TEXT, 0);
        };
    }

    static Typed bool(Expr condition) {
        return new Typed(condition, SqlType.BOOLEAN, 0);
    }

    /** Another expression of the same type. */
    Typed with(Expr other) {
        return new Typed(other, kind, scale);
    }
}
