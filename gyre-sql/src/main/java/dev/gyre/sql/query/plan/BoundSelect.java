package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.syntax.Position;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a fragment asks of one table, whose column ids are its schema's indexes. With a grouping its rows are the groups'
 * keys and aggregates, and otherwise the results, each as {@link Decimals#foldable} has it.
 *
 * @param rowsNeeded how many of its rows are enough
 */
record BoundSelect(
        List<ClearJoin> joins, Term filter, @Nullable Grouping grouping, List<Result> results, long rowsNeeded) {
    /** An expression of one row, with what a message should call it and point at. */
    record Term(Expr value, String text, Position at) {
        Term with(Expr other) {
            return new Term(other, text, at);
        }
    }

    record Result(Typed value, Position at) {}

    record Grouping(List<Term> keys, List<Aggregate> aggregates) {
        /** The keys, and then what each aggregate folds. */
        List<Term> terms() {
            return Stream.concat(keys.stream(), aggregates.stream().map(Aggregate::term))
                    .toList();
        }

        List<ClientOperator.Fold> folds() {
            return aggregates.stream().map(Aggregate::fold).toList();
        }

        Grouping map(UnaryOperator<Expr> change) {
            return new Grouping(
                    keys.stream()
                            .map(key -> key.with(change.apply(key.value())))
                            .toList(),
                    aggregates.stream()
                            .map(each -> new Aggregate(
                                    each.fold(),
                                    each.term().with(change.apply(each.term().value())),
                                    each.count()))
                            .toList());
        }
    }

    /** A fold of an expression of one row. A count is a sum that is never NULL. */
    record Aggregate(ClientOperator.Fold fold, Term term, boolean count) {
        static Aggregate of(Reducer reducer, Term term) {
            return new Aggregate(new ClientOperator.Fold(reducer, ClientOperator.Over.ALL_VALUES), term, false);
        }

        /** Whether the same fold of the results for some parts of a group is the result for the whole. */
        boolean merges() {
            return fold.over() == ClientOperator.Over.ALL_VALUES && fold.reducer() != Reducer.COLLECT;
        }
    }
}
