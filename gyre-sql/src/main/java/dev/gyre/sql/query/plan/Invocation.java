package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Literals;
import dev.gyre.sql.query.syntax.Position;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * One use of a function or an operator: its arguments, and the checks and conversions of their types. No conversion narrows a
 * value, so none can overflow.
 *
 * @param name what messages call the function
 */
record Invocation(Exprs exprs, String name, List<Typed> arguments, Position at) {
    Typed argument(int index) {
        return arguments.get(index);
    }

    Decimals decimals() {
        return new Decimals(exprs);
    }

    /** An argument that must be a number. */
    Typed number(int index) {
        Typed value = argument(index);
        if (!value.type().isNumber() && value.type() != SqlType.NULL) {
            throw mismatch(name + " needs a number, not " + value.type().phrase()
                    + (value.type() == SqlType.BOOLEAN ? "; use CAST(x AS INTEGER)" : ""));
        }
        return value.type() == SqlType.NULL ? value.as(SqlType.INTEGER) : value;
    }

    /** An argument that must be a boolean. */
    Expr condition(int index) {
        Typed value = argument(index);
        if (value.type() != SqlType.BOOLEAN && value.type() != SqlType.NULL) {
            throw mismatch(name + " needs a boolean, not " + value.type().phrase()
                    + (value.type().isNumber() ? "; compare it, as in x <> 0" : ""));
        }
        return value.expr();
    }

    /** {@link Op#EQUAL} or {@link Op#LESS}, on values of any one type. */
    Expr compare(Op op, Typed left, Typed right) {
        List<Typed> both = unify(List.of(left, right));
        Typed a = both.getFirst();
        Typed b = both.getLast();
        return a.type() == SqlType.TEXT
                ? new TextComparison(exprs, op, at).of(a.expr(), b.expr())
                : decimals().compare(op, a, b);
    }

    /** Values of one type. A quoted constant takes the others' type, and so do 0 and 1 among booleans. */
    List<Typed> unify(List<Typed> values) {
        SqlType wanted = Stream.of(SqlType.BOOLEAN, SqlType.DATE, SqlType.DECIMAL, SqlType.INTEGER, SqlType.TEXT)
                .filter(type -> values.stream().anyMatch(value -> value.type() == type))
                .findFirst()
                .orElse(SqlType.NULL);
        List<Typed> read = values.stream().map(value -> read(value, wanted)).toList();
        SqlType type = wanted.isNumber() && read.stream().anyMatch(value -> value.type() == SqlType.DECIMAL)
                ? SqlType.DECIMAL
                : wanted;
        for (Typed value : read) {
            boolean bit = value.type() == SqlType.INTEGER
                    && value.expr().isConstant()
                    && value.expr().range().isBoolean();
            boolean fits = value.type() == type
                    || value.type() == SqlType.NULL
                    || (type.isNumber() && value.type().isNumber())
                    || (type == SqlType.BOOLEAN && bit);
            if (!fits) {
                throw mismatch(name + " cannot mix " + type.phrase() + " and "
                        + value.type().phrase() + advice(type, value.type()));
            }
        }
        return read.stream().map(value -> value.as(type)).toList();
    }

    private static String advice(SqlType wanted, SqlType found) {
        if (found == SqlType.TEXT) {
            return "; text is compared with 'quoted' literals";
        }
        if (wanted == SqlType.DATE) {
            return "; write a date as DATE '2024-12-31'";
        }
        return wanted == SqlType.BOOLEAN && found == SqlType.INTEGER
                ? "; write 1 for TRUE, or use CAST(x AS BOOLEAN)"
                : "";
    }

    /** A text constant as what it spells in another type; anything else as it is. */
    Typed read(Typed value, SqlType type) {
        if (!(value.expr().payload() instanceof String text)) {
            return value;
        }
        return switch (type) {
            case INTEGER, DECIMAL -> Typed.of(exprs, Literals.number(text.strip(), at));
            case BOOLEAN -> Typed.of(exprs, Literals.bool(text.strip(), at));
            case DATE -> Typed.of(exprs, Literals.date(text.strip(), at));
            case TEXT, NULL -> value;
        };
    }

    /** The first argument in another type. */
    Typed cast(SqlType type, OptionalInt places) {
        Typed value = read(argument(0), type);
        boolean numeric = value.type().isNumber() || value.type() == SqlType.BOOLEAN || value.type() == SqlType.NULL;
        if (type.isNumber() && numeric) {
            boolean rounds = type == SqlType.INTEGER || places.isPresent();
            return (rounds ? decimals().round(value, places.orElse(0)) : value).as(type);
        }
        if (value.type() == type || value.type() == SqlType.NULL) {
            return value.as(type);
        }
        if (type == SqlType.BOOLEAN && numeric) {
            return Typed.bool(exprs.not(exprs.call(Op.EQUAL, value.expr(), exprs.number(0))));
        }
        if (type == SqlType.TEXT && value.expr().isConstant() && value.variable() == null) {
            Object constant = Formula.of(List.of(decimals().whole(value)))
                    .evaluate(_ -> null)
                    .getFirst();
            String text = new AnswerColumn(name, value.type(), value.scale())
                    .cell(constant)
                    .toString();
            return new Typed(exprs.constant(constant == null ? null : text), type);
        }
        throw at.unsupported("CAST from " + value.type().phrase() + " to " + type.phrase());
    }

    GyreException mismatch(String problem) {
        return at.error(ErrorCode.TYPE_MISMATCH, problem);
    }
}
