package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Labels;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Literals;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An enum sorts in the order of its list. Whatever orders one is bound on its places in the list, which are numbers, so no
 * later step of a query knows of that order.
 */
final class EnumOrder {
    private EnumOrder() {}

    /** A column's {@link Typed#order}. */
    static List<String> of(ColumnType type) {
        return type instanceof ColumnType.Enumerated(List<String> labels)
                        && !labels.equals(
                                labels.stream().sorted(Dictionary.ORDER).toList())
                ? labels
                : List.of();
    }

    /** What sorts as the value should: an enum's place, and any other value as it is. */
    static Typed key(Exprs exprs, Typed value) {
        return value.order().isEmpty()
                ? value
                : new Typed(new Labels(exprs).place(value.expr(), value.order()), SqlType.INTEGER);
    }

    /** The value, like the original, that has this {@link #key}. */
    static Typed value(Exprs exprs, Typed original, Typed key) {
        return original.order().isEmpty() ? key : original.with(new Labels(exprs).of(key.expr(), original.order()));
    }

    /** The order of values that meet: an enum's, if each is of that enum, a literal in its list, or NULL. */
    static List<String> shared(List<Typed> values) {
        List<String> order = first(values);
        return values.stream()
                        .allMatch(value -> value.order().equals(order)
                                || value.expr().isNull()
                                || (literal(value.expr()) instanceof String text && order.contains(text)))
                ? order
                : List.of();
    }

    /** The values in one type, to be put in order. A literal that an enum does not list has no place, and is refused. */
    static List<Typed> comparable(Invocation call, List<Typed> values) {
        List<Typed> alike = call.unify(values);
        List<String> order = first(values);
        for (Typed value : values) {
            if (!order.isEmpty() && literal(value.expr()) instanceof String text && !order.contains(text)) {
                throw call.at()
                        .error(
                                ErrorCode.INVALID_VALUE,
                                "an enum sorts in the order of its list, and '" + Literals.shorten(text)
                                        + "' is not in it; to compare texts, use CAST(x AS TEXT)");
            }
        }
        return alike;
    }

    private static List<String> first(List<Typed> values) {
        return values.stream()
                .map(Typed::order)
                .filter(order -> !order.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private static @Nullable Object literal(Expr value) {
        return (value.op() == Op.SEALED && !value.nullable() ? value.operand(0) : value).payload();
    }
}
