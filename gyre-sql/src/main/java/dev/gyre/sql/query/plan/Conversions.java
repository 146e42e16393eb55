package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Literals;
import dev.gyre.sql.query.syntax.Position;
import java.math.BigInteger;
import java.util.List;
import java.util.OptionalInt;

/** Changes of type and scale, implicit and by {@code CAST}. None narrows a value, so none can overflow. */
record Conversions(Exprs exprs) {
    /** A number at another scale, rounded half up if that is smaller. */
    Expr rescale(Typed number, int scale) {
        if (scale == number.scale()) {
            return number.expr();
        }
        Expr factor = exprs.constant(BigInteger.TEN.pow(Math.abs(scale - number.scale())));
        return scale > number.scale()
                ? exprs.call(Op.MULTIPLY, number.expr(), factor)
                : exprs.divideHalfUp(number.expr(), factor);
    }

    /** Values of one type and scale, as the branches of {@code CASE} or the terms of a sum must be. */
    List<Typed> align(List<Typed> values, String operation, Position at) {
        List<Typed> alike = unify(values, operation, at);
        int scale = alike.stream().mapToInt(Typed::scale).max().orElseThrow();
        return alike.stream()
                .map(value -> new Typed(rescale(value, scale), value.kind(), scale))
                .toList();
    }

    /** Values of one kind. A quoted constant takes the others' kind, and so do 0 and 1 among booleans. */
    List<Typed> unify(List<Typed> values, String operation, Position at) {
        SqlType wanted = List.of(SqlType.BOOLEAN, SqlType.DATE, SqlType.DECIMAL, SqlType.INTEGER, SqlType.TEXT).stream()
                .filter(kind -> values.stream().anyMatch(value -> value.kind() == kind))
                .findFirst()
                .orElse(SqlType.NULL);
        List<Typed> read = values.stream().map(value -> read(value, wanted, at)).toList();
        SqlType kind = read.stream().anyMatch(value -> value.kind() == SqlType.DECIMAL) && wanted.isNumber()
                ? SqlType.DECIMAL
                : wanted;
        for (Typed value : read) {
            boolean bit = value.kind() == SqlType.INTEGER
                    && value.expr().isConstant()
                    && value.expr().range().isBoolean();
            boolean fits = value.kind() == kind
                    || value.kind() == SqlType.NULL
                    || (kind.isNumber() && value.kind().isNumber())
                    || (kind == SqlType.BOOLEAN && bit);
            if (!fits) {
                throw at.error(operation + " cannot mix " + kind.phrase() + " and "
                        + value.kind().phrase() + remedy(kind, value.kind()));
            }
        }
        return read.stream()
                .map(value -> new Typed(value.expr(), kind, value.scale()))
                .toList();
    }

    private static String remedy(SqlType wanted, SqlType found) {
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

    /** A text constant as what it spells in another kind; anything else as it is. */
    Typed read(Typed value, SqlType kind, Position at) {
        if (!(value.expr().payload() instanceof String text)) {
            return value;
        }
        return switch (kind) {
            case INTEGER, DECIMAL -> Typed.of(exprs, Literals.number(text.strip(), at));
            case BOOLEAN -> Typed.of(exprs, Literals.bool(text.strip(), at));
            case DATE -> Typed.of(exprs, Literals.date(text.strip(), at));
            case TEXT, NULL -> value;
        };
    }

    /** The expression of a value that must be a boolean. */
    Expr condition(Typed value, String operation, Position at) {
        if (value.kind() != SqlType.BOOLEAN && value.kind() != SqlType.NULL) {
            throw at.error(operation + " needs a boolean, not " + value.kind().phrase()
                    + (value.kind().isNumber() ? "; compare it, as in x <> 0" : ""));
        }
        return value.expr();
    }

    /** A value that must be a number. */
    Typed number(Typed value, String operation, Position at) {
        if (!value.kind().isNumber() && value.kind() != SqlType.NULL) {
            throw at.error(operation + " needs a number, not " + value.kind().phrase()
                    + (value.kind() == SqlType.BOOLEAN ? "; use CAST(x AS INTEGER)" : ""));
        }
        return value.kind() == SqlType.NULL ? new Typed(value.expr(), SqlType.INTEGER, 0) : value;
    }

    Typed cast(Typed original, SqlType kind, OptionalInt places, Position at) {
        Typed value = read(original, kind, at);
        boolean numeric = value.kind().isNumber() || value.kind() == SqlType.BOOLEAN || value.kind() == SqlType.NULL;
        if (kind.isNumber() && numeric) {
            int scale = kind == SqlType.INTEGER ? 0 : places.orElse(value.scale());
            return new Typed(rescale(value, scale), kind, scale);
        }
        if (value.kind() == kind || value.kind() == SqlType.NULL) {
            return new Typed(value.expr(), kind, 0);
        }
        if (kind == SqlType.BOOLEAN && numeric) {
            return Typed.bool(exprs.not(exprs.call(Op.EQUAL, value.expr(), exprs.number(0))));
        }
        if (kind == SqlType.TEXT && value.expr().isConstant()) {
            Object constant = value.expr().payload();
            String text = new AnswerColumn("CAST", value.kind(), value.scale())
                    .cell(constant)
                    .toString();
            return new Typed(exprs.constant(constant == null ? null : text), kind, 0);
        }
        throw at.unsupported("CAST from " + value.kind().phrase() + " to " + kind.phrase());
    }
}
