package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.syntax.Position;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a statement means, with its names and types checked. It does not yet say who computes what.
 *
 * @param bounds what the filter says of the columns in the rows that pass it
 * @param results the answer's values and then the sort keys: of a row or, with a grouping, of a group
 */
record BoundSelect(
        Term filter,
        Map<Integer, Bounds.Bound> bounds,
        @Nullable Grouping grouping,
        Expr having,
        List<Result> results,
        List<AnswerColumn> answer) {

    /** An expression of one row, with what a message should call it and point at. */
    record Term(Expr value, String text, Position at) {
        Term with(Expr other) {
            return new Term(other, text, at);
        }
    }

    record Result(Typed value, Position at) {}

    record Grouping(List<Term> keys, List<Aggregate> aggregates) {}

    /** A fold of an expression of one row. A count is a sum that is never NULL. */
    record Aggregate(ClientOperator.Fold fold, Term term, boolean count) {}
}
