package dev.gyre.sql.query.plan;

import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Builtin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.LikePattern;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Regex;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Literals;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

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
                .map(value -> exprs.call(Op.COALESCE, concat(exprs, prefix, listed(call, value)), exprs.constant("")))
                .reduce((a, b) -> concat(exprs, a, b))
                .orElseThrow();
    }

    /** Here PostgreSQL spells a boolean as t or f. */
    private static Expr listed(Invocation call, Typed value) {
        Expr text = Casts.text(call, value);
        return value.type() == SqlType.BOOLEAN
                ? call.exprs().builtin("LEFT", List.of(text, call.exprs().number(1)))
                : text;
    }

    private static Expr concat(Exprs exprs, Expr a, Expr b) {
        return "".equals(a.payload()) ? b : exprs.builtin("concat", List.of(a, b));
    }

    /** {@code REGEXP_LIKE(text, pattern [, flags])}. */
    static Typed matches(Invocation call) {
        return Typed.bool(call.exprs()
                .builtin("matches", List.of(call.text(0), regex(call, flags(call, 2, "i?"), _ -> {}))));
    }

    /** The first match or, if that is asked for, its first group. */
    static Typed firstMatch(Invocation call, boolean group) {
        Expr pattern = regex(call, "", regex -> regex.requireExact(group));
        return new Typed(
                call.exprs()
                        .builtin(
                                "first match",
                                List.of(call.text(0), pattern, call.exprs().truth(group))),
                SqlType.TEXT);
    }

    /** {@code REGEXP_REPLACE(text, pattern, replacement [, flags])}. */
    static Typed replaceMatches(Invocation call) {
        String flags = flags(call, 3, "g?i?|ig"), replacement = call.constantText(2, "its replacement");
        Expr pattern = regex(call, flags, regex -> regex.requireExact(Regex.readsGroups(replacement)));
        return new Typed(
                call.exprs()
                        .builtin(
                                flags.contains("g") ? "replace all" : "replace first",
                                List.of(call.text(0), pattern, call.text(2))),
                SqlType.TEXT);
    }

    private static String flags(Invocation call, int index, String known) {
        String flags = index < call.arguments().size() ? call.constantText(index, "its flags") : "";
        if (!flags.matches(known)) {
            throw call.at().unsupported(call.name() + " with the flags '" + Literals.shorten(flags) + "'");
        }
        return flags;
    }

    /** The second argument, with its case marked in it. */
    private static Expr regex(Invocation call, String flags, Consumer<Regex> check) {
        String given = call.constantText(1, "its pattern");
        String pattern = flags.contains("i") && !given.startsWith(Regex.ANY_CASE) ? Regex.ANY_CASE + given : given;
        try {
            check.accept(Regex.of(pattern));
        } catch (GyreException e) {
            throw call.at().error(e.code(), e.reason());
        }
        return call.exprs().constant(pattern);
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
