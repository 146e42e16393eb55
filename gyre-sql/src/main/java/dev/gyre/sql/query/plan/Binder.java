package dev.gyre.sql.query.plan;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Months;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.syntax.Form;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Width;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives an expression its type, and spells SQL's operators out in exact integer arithmetic. */
final class Binder {
    /** The places of a decimal quotient or an average, unless an operand has more. */
    private static final int QUOTIENT_SCALE = 6;

    private static final int MAX_DEPTH = 600;

    /** Says what names and aggregates mean in one clause. */
    interface Scope {
        /** The meaning of this expression as a whole, or null to take it apart. Never null for a name or an aggregate. */
        @Nullable
        Typed resolve(Syntax syntax);
    }

    private final Exprs exprs;
    private final Scope scope;
    private final Conversions conversions;
    private final Comparisons comparisons;

    Binder(Exprs exprs, Scope scope) {
        this.exprs = exprs;
        this.scope = scope;
        this.conversions = new Conversions(exprs);
        this.comparisons = new Comparisons(exprs, conversions);
    }

    Typed bind(Syntax syntax) {
        Typed resolved = scope.resolve(syntax);
        Typed typed = resolved != null ? resolved : takeApart(syntax);
        checkSize(typed, syntax.at());
        return typed;
    }

    /** A clause's condition; true if it has none. */
    Expr condition(@Nullable Syntax syntax, String clause) {
        return syntax == null ? exprs.truth(true) : conversions.condition(bind(syntax), clause, syntax.at());
    }

    private Typed takeApart(Syntax syntax) {
        return switch (syntax) {
            case Syntax.Literal literal -> Typed.of(exprs, literal.value());
            case Syntax.Cast cast -> conversions.cast(bind(cast.operand()), cast.kind(), cast.scale(), cast.at());
            case Syntax.Interval interval ->
                throw interval.at().error("an INTERVAL can only be added to a date, or subtracted from one");
            case Syntax.Call call
            when call.form() == Form.ADD && call.operands().getFirst() instanceof Syntax.Interval by ->
                shift(call.operands().getLast(), by, 1, call.at());
            case Syntax.Call call
            when (call.form() == Form.ADD || call.form() == Form.SUBTRACT)
                    && call.operands().getLast() instanceof Syntax.Interval by ->
                shift(call.operands().getFirst(), by, call.form() == Form.ADD ? 1 : -1, call.at());
            case Syntax.Call call ->
                call(call, call.operands().stream().map(this::bind).toList());
            case Syntax.Name _, Syntax.Aggregate _ ->
                throw new IllegalStateException("the scope must resolve " + syntax);
        };
    }

    private void checkSize(Typed typed, Position at) {
        if (typed.expr().depth() > MAX_DEPTH) {
            throw at.error("this expression is more than " + MAX_DEPTH + " steps deep, the limit");
        }
        if (typed.scale() > AnswerColumn.MAX_SCALE) {
            throw at.error("this has " + typed.scale() + " decimal places; the limit is " + AnswerColumn.MAX_SCALE);
        }
        for (Expr node : exprs.takeNew()) {
            int limit = node.secret() ? Width.MAX_BITS : Values.MAX_BITS;
            if (node.workRange().bits() > limit) {
                throw at.error("this needs " + node.workRange().bits() + " bits to be exact, and the limit is " + limit
                        + "; narrow its columns with WHERE or --type");
            }
        }
    }

    private Typed call(Syntax.Call call, List<Typed> operands) {
        Position at = call.at();
        String name = call.form().spelling();
        Typed a = operands.getFirst();
        Typed b = operands.getLast();
        return switch (call.form()) {
            case ADD -> add(Op.ADD, a, b, name, at);
            case SUBTRACT -> add(Op.SUBTRACT, a, b, name, at);
            case MULTIPLY -> multiply(conversions.number(a, name, at), conversions.number(b, name, at));
            case DIVIDE -> divide(conversions.number(a, name, at), conversions.number(b, name, at));
            case REMAINDER -> aligned(Op.REMAINDER, numbers(operands, name, at), name, at);
            case NEGATE -> conversions.number(a, name, at).with(exprs.call(Op.SUBTRACT, exprs.number(0), a.expr()));
            case ABS -> conversions.number(a, name, at).with(exprs.call(Op.ABS, a.expr()));
            case EQ, NE, LT, LE, GT, GE -> Typed.bool(comparisons.compare(call.form(), a, b, at));
            case BETWEEN ->
                Typed.bool(exprs.call(
                        Op.AND,
                        comparisons.compare(Form.GE, a, operands.get(1), at),
                        comparisons.compare(Form.LE, a, b, at)));
            case IN ->
                Typed.bool(exprs.tree(
                        Op.OR,
                        operands.stream()
                                .skip(1)
                                .map(item -> comparisons.compare(Form.EQ, a, item, at))
                                .distinct()
                                .toList()));
            case IS_NULL -> Typed.bool(exprs.call(Op.IS_NULL, a.expr()));
            case IS_TRUE -> definitely(conversions.condition(a, name, at));
            case IS_FALSE -> definitely(exprs.not(conversions.condition(a, name, at)));
            case NOT -> Typed.bool(exprs.not(conversions.condition(a, name, at)));
            case AND, OR -> connect(call, operands);
            case CASE -> choose(operands, at);
            case SIMPLE_CASE -> choose(searched(operands, at), at);
            case LEAST -> extreme(Op.LEAST, operands, at);
            case GREATEST -> extreme(Op.GREATEST, operands, at);
            case COALESCE -> aligned(Op.COALESCE, operands, name, at);
            case NULLIF ->
                a.with(exprs.call(Op.IF, comparisons.compare(Form.EQ, a, b, at), exprs.constant(null), a.expr()));
        };
    }

    private List<Typed> numbers(List<Typed> operands, String name, Position at) {
        return operands.stream()
                .map(operand -> conversions.number(operand, name, at))
                .toList();
    }

    private Typed aligned(Op op, List<Typed> operands, String name, Position at) {
        List<Typed> alike = conversions.align(operands, name, at);
        return alike.getFirst()
                .with(exprs.tree(op, alike.stream().map(Typed::expr).toList()));
    }

    private Typed add(Op op, Typed a, Typed b, String name, Position at) {
        if ((a.kind() == SqlType.NULL && isDaysOrDate(b)) || (b.kind() == SqlType.NULL && isDaysOrDate(a))) {
            // The NULL could stand for a date or for days, and so could the result.
            return Typed.of(exprs, Cell.NULL);
        }
        if (a.kind() != SqlType.DATE && b.kind() != SqlType.DATE) {
            return aligned(op, numbers(List.of(a, b), name, at), name, at);
        }
        boolean difference = op == Op.SUBTRACT && a.kind() == b.kind();
        boolean shift = b.kind() == SqlType.INTEGER || (op == Op.ADD && a.kind() == SqlType.INTEGER);
        if (!difference && !shift) {
            throw at.error(a.kind().phrase() + " " + name + " " + b.kind().phrase()
                    + " has no meaning; a date moves by an INTERVAL or a whole number of days");
        }
        return new Typed(exprs.call(op, a.expr(), b.expr()), difference ? SqlType.INTEGER : SqlType.DATE, 0);
    }

    private static boolean isDaysOrDate(Typed value) {
        return value.kind() == SqlType.INTEGER || value.kind() == SqlType.DATE || value.kind() == SqlType.NULL;
    }

    private Typed shift(Syntax operand, Syntax.Interval interval, int sign, Position at) {
        Typed date = conversions.read(bind(operand), SqlType.DATE, at);
        if (date.kind() != SqlType.DATE && date.kind() != SqlType.NULL) {
            throw at.error("an INTERVAL moves a date, not " + date.kind().phrase());
        }
        long amount = sign * interval.amount();
        Expr moved = interval.months()
                ? Months.add(exprs, date.expr(), amount)
                : exprs.call(Op.ADD, date.expr(), exprs.number(amount));
        return new Typed(moved, SqlType.DATE, 0);
    }

    private Typed multiply(Typed a, Typed b) {
        SqlType kind = a.kind() == SqlType.DECIMAL ? SqlType.DECIMAL : b.kind();
        return new Typed(exprs.call(Op.MULTIPLY, a.expr(), b.expr()), kind, a.scale() + b.scale());
    }

    private Typed divide(Typed a, Typed b) {
        return a.kind() == SqlType.INTEGER && b.kind() == SqlType.INTEGER
                ? a.with(exprs.call(Op.DIVIDE, a.expr(), b.expr()))
                : quotient(exprs, a, b);
    }

    /** A decimal quotient, half up. */
    static Typed quotient(Exprs exprs, Typed a, Typed b) {
        int scale = Math.max(QUOTIENT_SCALE, Math.max(a.scale(), b.scale()));
        Expr dividend = new Conversions(exprs).rescale(a, scale + b.scale());
        return new Typed(exprs.divideHalfUp(dividend, b.expr()), SqlType.DECIMAL, scale);
    }

    private Typed definitely(Expr condition) {
        return Typed.bool(exprs.call(Op.COALESCE, condition, exprs.truth(false)));
    }

    private Typed connect(Syntax.Call call, List<Typed> operands) {
        List<Expr> conditions = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            conditions.add(conversions.condition(
                    operands.get(i),
                    call.form().spelling(),
                    call.operands().get(i).at()));
        }
        return Typed.bool(exprs.tree(call.form() == Form.AND ? Op.AND : Op.OR, conditions));
    }

    /** The operands of {@code CASE x WHEN a} as those of {@code CASE WHEN x = a}. */
    private List<Typed> searched(List<Typed> operands, Position at) {
        List<Typed> searched = new ArrayList<>(operands.subList(1, operands.size()));
        for (int i = 0; i < searched.size() - 1; i += 2) {
            searched.set(i, Typed.bool(comparisons.compare(Form.EQ, operands.getFirst(), searched.get(i), at)));
        }
        return searched;
    }

    private Typed choose(List<Typed> operands, Position at) {
        List<Typed> branches = new ArrayList<>();
        for (int i = 1; i < operands.size(); i += 2) {
            branches.add(operands.get(i));
        }
        branches.add(operands.getLast());
        List<Typed> results = conversions.align(branches, "CASE", at);
        Expr chosen = results.getLast().expr();
        for (int i = results.size() - 2; i >= 0; i--) {
            Expr condition = conversions.condition(operands.get(2 * i), "WHEN", at);
            chosen = exprs.call(Op.IF, condition, results.get(i).expr(), chosen);
        }
        return results.getFirst().with(chosen);
    }

    private Typed extreme(Op op, List<Typed> operands, Position at) {
        Typed result = aligned(op, operands, op.name(), at);
        if (operands.size() > 1 && result.expr().text() && result.expr().secret()) {
            throw at.error(op + " of encrypted text is not supported: " + Comparisons.TEXT_ORDER);
        }
        return result;
    }
}
