package dev.gyre.sql.query.plan;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Values;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression with its SQL type. A decimal's value is its expression over 10^scale. A quotient is a decimal that has not
 * been divided out: its value is its expression over its divisor, and its scale only says how it will be shown.
 *
 * @param order the list of an enum that does not sort as text does; empty for any other value
 * @param total whether it is an integer made of counts or sums, which in PostgreSQL is a bigint, so that its sum is a decimal
 */
record Typed(Expr expr, SqlType type, int scale, @Nullable Divisor divisor, List<String> order, boolean total) {
    /**
     * The product of a constant and, if there is one, an expression. Both are positive wherever the dividend is not NULL. The
     * constant stands apart so that it can be cancelled.
     */
    record Divisor(BigInteger constant, @Nullable Expr variable) {}

    Typed(Expr expr, SqlType type, int scale, @Nullable Divisor divisor) {
        this(expr, type, scale, divisor, List.of(), false);
    }

    Typed(Expr expr, SqlType type) {
        this(expr, type, 0, null);
    }

    static Typed of(Exprs exprs, Cell cell) {
        Expr value = exprs.constant(Values.of(cell));
        return switch (cell) {
            case Cell.Null _ -> new Typed(value, SqlType.NULL);
            case Cell.Int _ -> new Typed(value, SqlType.INTEGER);
            case Cell.Decimal decimal ->
                new Typed(value, SqlType.DECIMAL, decimal.value().scale(), null);
            case Cell.Bool _ -> bool(value);
            case Cell.Date _ -> new Typed(value, SqlType.DATE);
            case Cell.Text _ -> new Typed(value, SqlType.TEXT);
        };
    }

    static Typed bool(Expr condition) {
        return new Typed(condition, SqlType.BOOLEAN);
    }

    /** Another expression of the same type, and over the same divisor. */
    Typed with(Expr other) {
        return new Typed(other, type, scale, divisor, order, total);
    }

    Typed as(SqlType other) {
        return new Typed(expr, other, scale, divisor, order, total);
    }

    Typed orderedBy(List<String> list) {
        return new Typed(expr, type, scale, divisor, list, total);
    }

    Typed asTotal(boolean isTotal) {
        return new Typed(expr, type, scale, divisor, order, isTotal);
    }

    /** The constant by which the expression must be divided. */
    BigInteger constant() {
        return divisor == null ? BigInteger.TEN.pow(scale) : divisor.constant();
    }

    /** The expression by which it must be divided as well, if there is one. */
    @Nullable
    Expr variable() {
        return divisor == null ? null : divisor.variable();
    }

    /** The quotient of this expression and another divisor. */
    Typed over(BigInteger constant, @Nullable Expr variable) {
        return new Typed(expr, type, scale, new Divisor(constant, variable));
    }
}
