package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.syntax.Intervals;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives an expression its type and its meaning in exact integer arithmetic, and checks each step against the limits.
 *
 * @param caller while a function's SQL definition is being expanded, the call, which any error must name and point at
 */
record Binder(Exprs exprs, Scope scope, @Nullable Invocation caller) {
    private static final int MAX_STEPS = 1 << 20;

    /** Says what names and aggregates mean in one clause. */
    interface Scope {
        /** The meaning of this expression as a whole, or null to take it apart. Never null for a name or an aggregate. */
        @Nullable
        Typed resolve(Syntax syntax);
    }

    Binder(Exprs exprs, Scope scope) {
        this(exprs, scope, null);
    }

    /** A definition's value, with the call's arguments for its parameters. */
    static Typed expand(Syntax body, List<String> parameters, Invocation call) {
        Scope arguments =
                syntax -> syntax instanceof Syntax.Name name ? call.argument(parameters.indexOf(name.name())) : null;
        return new Binder(call.exprs(), arguments, call).bind(body);
    }

    Typed bind(Syntax syntax) {
        Typed resolved = scope.resolve(syntax);
        Typed typed = resolved != null ? resolved : takeApart(syntax);
        checkSize(typed, caller == null ? syntax.at() : caller.at());
        return typed;
    }

    /** A clause's condition; true if it has none. */
    Expr condition(@Nullable Syntax syntax, String clause) {
        return syntax == null
                ? exprs.truth(true)
                : invoke(clause, List.of(syntax), syntax.at()).condition(0);
    }

    Invocation invoke(String name, List<Syntax> operands, Position at) {
        List<Typed> arguments = new ArrayList<>();
        for (Syntax operand : operands) {
            arguments.add(bind(operand));
        }
        return caller == null
                ? new Invocation(exprs, name, arguments, at)
                : new Invocation(exprs, caller.name(), arguments, caller.at());
    }

    private Typed takeApart(Syntax syntax) {
        return switch (syntax) {
            case Syntax.Literal literal -> Typed.of(exprs, literal.value());
            case Syntax.Cast cast ->
                apply(
                        invoke("CAST", cast.operands(), cast.at()),
                        call -> new Casts(call, false).to(cast.type(), cast.scale()));
            case Syntax.Interval days
            when !days.months() -> new Typed(exprs.number(days.amount() * Times.DAY_SECONDS), SqlType.INTERVAL);
            case Syntax.Interval interval ->
                throw interval.at()
                        .error(
                                ErrorCode.TYPE_MISMATCH,
                                "an INTERVAL of months or years can only be added to a date or a timestamp, or subtracted from one");
            case Syntax.Call call
            when List.of("+", "-").contains(call.name())
                    && Intervals.is(call.operands().getLast()) ->
                shift(call, call.operands().getFirst(), call.operands().getLast());
            case Syntax.Call call
            when List.of("+", "-").contains(call.name())
                    && call.operands().getLast() instanceof Syntax.Call product
                    && product.name().equals("*")
                    && product.operands().getLast() instanceof Syntax.Interval by
                    && by.months() -> {
                Invocation moved = invoke(
                        call.name(),
                        List.of(call.operands().getFirst(), product.operands().getFirst()),
                        call.at());
                yield Sealing.opaque(
                        moved, new Calendar(moved).shiftTimes(call.name().equals("+") ? by.amount() : -by.amount()));
            }
            case Syntax.Call call
            when call.name().equals("+") && Intervals.is(call.operands().getFirst()) ->
                shift(call, call.operands().getLast(), call.operands().getFirst());
            case Syntax.Call call
            when Functions.find(call).meaning() instanceof Functions.Scalar scalar ->
                apply(
                        Operators.readQuoted(call.name(), invoke(call.name(), call.operands(), call.at())),
                        scalar.body());
            case Syntax.Reference _, Syntax.Call _, Syntax.Subquery _, Syntax.Windowed _ ->
                throw new IllegalStateException("the scope must resolve " + syntax);
        };
    }

    /** A definition's own constants are no secret, and its arguments were sealed where it was called. */
    private Typed apply(Invocation call, Function<Invocation, Typed> body) {
        return caller == null ? Sealing.apply(call, body) : body.apply(call);
    }

    /** Moves a time by each part of an interval in turn. */
    private Typed shift(Syntax.Call call, Syntax time, Syntax interval) {
        boolean forwards = call.name().equals("+");
        Invocation start = invoke(call.name(), List.of(time), call.at());
        Invocation moving = start;
        for (Syntax part : interval.operands().isEmpty() ? List.of(interval) : interval.operands()) {
            moving = moving.with(
                    part instanceof Syntax.Interval whole
                            ? new Calendar(moving).shift(whole, forwards)
                            : new Calendar(moving.with(
                                            moving.argument(0), bind(part).as(SqlType.INTERVAL)))
                                    .add(forwards ? Op.ADD : Op.SUBTRACT));
        }
        return caller == null ? Sealing.shifted(start, moving.argument(0), interval, forwards) : moving.argument(0);
    }

    private void checkSize(Typed typed, Position at) {
        if (typed.scale() > AnswerColumn.MAX_SCALE) {
            throw at.error(
                    ErrorCode.LIMIT_EXCEEDED,
                    "this has " + typed.scale() + " decimal places; the limit is " + AnswerColumn.MAX_SCALE);
        }
        int bits = typed.constant().bitLength();
        for (Expr node : exprs.takeNew()) {
            if (node.depth() > Syntax.MAX_DEPTH) {
                throw at.tooDeep();
            }
            bits = Math.max(bits, node.workRange().bits());
        }
        if (bits > Values.MAX_BITS) {
            throw at.error(
                    ErrorCode.LIMIT_EXCEEDED,
                    "this needs " + bits + " bits to be exact, and the limit is " + Values.MAX_BITS
                            + "; bound its columns in WHERE, or round its quotients with CAST");
        }
        checkCount(exprs, at);
    }

    static void checkCount(Exprs exprs, Position at) {
        if (exprs.requests() > MAX_STEPS) {
            throw at.error(ErrorCode.LIMIT_EXCEEDED, "the query takes more than " + MAX_STEPS + " steps, the limit");
        }
    }
}
