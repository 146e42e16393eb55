package dev.gyre.sql.query.plan;

import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Builtin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.LikePattern;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import java.util.List;
import java.util.Optional;

/** The functions of text that are more than one {@link Builtin}. */
final class TextFunctions {
    private TextFunctions() {}

    /** {@code ||}, which is NULL if either side is. */
    static Typed join(Invocation call) {
        return new Typed(
                concat(call.exprs(), Casts.text(call, call.argument(0)), Casts.text(call, call.argument(1))),
                SqlType.TEXT);
    }

    /** {@code CONCAT}, which leaves NULLs out. */
    static Typed concat(Invocation call) {
        return new Typed(prefixed(call, call.exprs().constant(""), call.arguments()), SqlType.TEXT);
    }

    /** {@code CONCAT_WS}: the same, with the first argument between the others. */
    static Typed concatBetween(Invocation call) {
        Exprs exprs = call.exprs();
        Expr separator = call.text(0);
        Expr all = prefixed(
                call, separator, call.arguments().subList(1, call.arguments().size()));
        Expr from = exprs.call(Op.ADD, exprs.builtin("LENGTH", List.of(separator)), exprs.number(1));
        return new Typed(exprs.builtin("SUBSTRING", List.of(all, from, exprs.number(Builtin.MAX_TEXT))), SqlType.TEXT);
    }

    private static Expr prefixed(Invocation call, Expr prefix, List<Typed> values) {
        Exprs exprs = call.exprs();
        return values.stream()
                .map(value ->
                        exprs.call(Op.COALESCE, concat(exprs, prefix, Casts.text(call, value)), exprs.constant("")))
                .reduce((a, b) -> concat(exprs, a, b))
                .orElseThrow();
    }

    private static Expr concat(Exprs exprs, Expr a, Expr b) {
        return "".equals(a.payload()) ? b : exprs.builtin("concat", List.of(a, b));
    }

    /** The arguments are the text, the pattern and the escape. A pattern with no wildcard is a test of equality. */
    static Typed like(Invocation call) {
        Exprs exprs = call.exprs();
        Expr text = call.text(0);
        if (call.text(1).payload() instanceof String pattern && call.text(2).payload() instanceof String escape) {
            Optional<String> literal;
            try {
                literal = LikePattern.of(pattern, escape).literal();
            } catch (GyreException e) {
                throw call.at().error(e.code(), e.reason());
            }
            if (literal.isPresent()) {
                return Typed.bool(
                        new TextComparison(exprs, Op.EQUAL, call.at()).of(text, exprs.constant(literal.get())));
            }
        }
        return Typed.bool(exprs.builtin("like", List.of(text, call.text(1), call.text(2))));
    }
}
