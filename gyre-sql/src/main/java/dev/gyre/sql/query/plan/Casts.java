package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reals;
import dev.gyre.sql.query.expr.Spellings;
import dev.gyre.sql.query.expr.SqlType;
import java.math.BigInteger;
import java.util.List;
import java.util.OptionalInt;

/** {@code CAST} and {@code TRY_CAST} of a call's first argument. */
record Casts(Invocation call, boolean lenient) {
    /** The places of a timestamp that is read from text, as in PostgreSQL, and those that a decimal is then shown with. */
    private static final int USUAL_PLACES = 6;

    /** The arguments are the value, a NULL of the wanted type, and the places or -1. */
    static Typed attempt(Invocation call) {
        int places = call.constantCount(2, "its places", Integer.MAX_VALUE);
        return new Casts(call, true)
                .to(call.argument(1).type(), places < 0 ? OptionalInt.empty() : OptionalInt.of(places));
    }

    /** Any value as output spells it. */
    static Expr text(Invocation call, Typed value) {
        Exprs exprs = call.exprs();
        if (value.type() == SqlType.TEXT || value.type() == SqlType.NULL) {
            return value.expr();
        }
        Expr text = exprs.builtin(
                "spell",
                List.of(
                        call.decimals().whole(value),
                        exprs.constant(value.type().name()),
                        exprs.number(value.scale())));
        return value.expr().isConstant() && value.variable() == null
                ? exprs.constant(Formula.of(List.of(text)).evaluate(_ -> null).getFirst())
                : text;
    }

    /** @param size the places of a decimal or of a second, or the length of text */
    Typed to(SqlType type, OptionalInt size) {
        Exprs exprs = call.exprs();
        Typed value = call.argument(0);
        if (type == SqlType.TEXT) {
            Expr text = text(call, value);
            return new Typed(
                    size.isEmpty() ? text : exprs.builtin("LEFT", List.of(text, exprs.number(size.getAsInt()))), type);
        }
        if (value.type() == SqlType.TEXT
                && (type != SqlType.INTERVAL || (value.expr().isConstant() && !lenient))) {
            value = value.expr().isConstant() && !lenient ? call.read(value, type) : parsed(value, type, size);
        }
        SqlType from = value.type();
        boolean numeric = from.isNumber() || from == SqlType.BOOLEAN || from == SqlType.NULL;
        if ((type.isNumber() && numeric) || (type.isTimestamp() && from.isTimestamp())) {
            boolean rounds = type == SqlType.INTEGER || size.isPresent();
            return (rounds ? call.decimals().round(value, size.orElse(0)) : value)
                    .as(type)
                    .asTotal(value.total());
        }
        if (from == type || from == SqlType.NULL) {
            return value.as(type);
        }
        if (type == SqlType.BOOLEAN && numeric) {
            return Typed.bool(exprs.not(exprs.call(Op.EQUAL, value.expr(), exprs.number(0))));
        }
        if (type.isTimestamp() && from == SqlType.DATE) {
            return Calendar.promote(exprs, value, type);
        }
        if (type == SqlType.DATE && from.isTimestamp()) {
            return new Typed(new Calendar(call).days(call.decimals().round(value, value.scale())), type);
        }
        throw call.at().unsupported("CAST from " + from.phrase() + " to " + type.phrase());
    }

    private Typed parsed(Typed text, SqlType type, OptionalInt size) {
        Exprs exprs = call.exprs();
        int places = size.orElse(type == SqlType.DECIMAL ? Reals.PLACES : type.isTimestamp() ? USUAL_PLACES : 0);
        Expr value = exprs.builtin(
                "read",
                List.of(
                        text.expr(),
                        exprs.constant(type.name() + (lenient ? Spellings.LENIENT : "")),
                        exprs.constant(BigInteger.TEN.pow(Spellings.MAX_DIGITS + places))));
        if (type == SqlType.DECIMAL && size.isEmpty()) {
            return Maths.real(value);
        }
        return new Typed(type == SqlType.BOOLEAN ? exprs.within(value, Range.BOOLEAN) : value, type, places, null);
    }
}
