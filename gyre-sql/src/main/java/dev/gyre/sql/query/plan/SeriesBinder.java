package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.From;
import dev.gyre.sql.query.syntax.Intervals;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code GENERATE_SERIES} of constants: one row, which the key holder repeats and numbers. */
final class SeriesBinder {
    private static final int MAX_ROWS = 100_000;

    private SeriesBinder() {}

    /** @param name that of its one column */
    static BoundQuery bind(QueryBinder query, From.Series series, String name) {
        Terms terms = query.terms();
        Exprs exprs = terms.exprs;
        List<Syntax> written = new ArrayList<>(series.arguments());
        if (written.size() == 2) {
            written.add(new Syntax.Literal(new Cell.Int(BigInteger.ONE), series.at()));
        } else if (written.size() != 3) {
            throw series.at()
                    .error(ErrorCode.UNDEFINED_FUNCTION, "GENERATE_SERIES takes a first value, a last and a step");
        } else if (written.getLast() instanceof Syntax.Literal(Cell.Text(String text), Position _)) {
            written.set(2, Intervals.of(text, series.at()));
        }
        long months = written.getLast() instanceof Syntax.Interval step && step.months() ? step.amount() : 0;
        if (months != 0) {
            written.set(2, new Syntax.Literal(new Cell.Int(BigInteger.valueOf(months)), series.at()));
        }
        Invocation call = new RowScope(query, query.names(List.of()), Map.of(), "GENERATE_SERIES")
                .binder()
                .invoke("GENERATE_SERIES", written, series.at());
        if (!call.arguments().stream().allMatch(value -> value.expr().isConstant() && value.variable() == null)) {
            throw series.at()
                    .unsupported(
                            "GENERATE_SERIES of anything but constants", "give wide bounds, and narrow them in WHERE");
        }
        Typed step = call.amount(2);
        boolean timed = months != 0 || step.type() == SqlType.INTERVAL;
        List<Typed> ends =
                timed ? new Calendar(call).timestamps(0, 1) : call.unify(List.of(call.number(0), call.number(1)));
        Typed first = ends.getFirst();
        if (BigInteger.ZERO.equals(step.expr().payload())) {
            throw series.at().error(ErrorCode.INVALID_VALUE, "the step of GENERATE_SERIES must not be zero");
        }
        // PostgreSQL adds each step to the value before, so one short month moves all that follow it.
        if (months != 0 && call.sql("DAY(a) > 28", first).expr().isTrue()) {
            throw series.at()
                    .unsupported(
                            "a series of months from a day after the 28th", "start on the 1st, and subtract a day");
        }
        String steps = months != 0
                ? "CASE WHEN EXTRACT(EPOCH FROM b - a) * c >= 0 THEN (12 * EXTRACT(YEAR FROM AGE(b, a)) + EXTRACT(MONTH FROM AGE(b, a))) / c END"
                : timed ? "EXTRACT(EPOCH FROM b - a) / EXTRACT(EPOCH FROM c)" : "(b - a) * 1.0 / c";
        Expr count = call.sql("COALESCE(GREATEST(FLOOR(" + steps + ") + 1, 0), 0)", first, ends.getLast(), step)
                .expr();
        if (count.range().max().compareTo(BigInteger.valueOf(MAX_ROWS)) > 0) {
            throw series.at()
                    .error(
                            ErrorCode.LIMIT_EXCEEDED,
                            "this series has " + count.range().max() + " rows; the limit is " + MAX_ROWS);
        }
        int id = terms.newId();
        Typed before = call.sql(
                "a - 1",
                new Typed(
                        exprs.input(id, new Expr.Traits(Range.of(1, MAX_ROWS), false, false, false)), SqlType.INTEGER));
        Typed value = months != 0
                ? new Calendar(call.with(first, before)).shiftTimes(months)
                : call.sql("a + b * c", first, before, step);
        return BoundQuery.output(
                terms,
                WindowBinder.numbered(exprs, new Node.Repeat(new Node.OneRow(), count), List.of(), List.of(), id),
                List.of(name),
                List.of(new BoundSelect.Result(value, series.at())),
                MAX_ROWS,
                Node.Ending.NONE);
    }
}
