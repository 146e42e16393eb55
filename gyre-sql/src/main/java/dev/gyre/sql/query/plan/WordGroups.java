package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.plan.BoundSelect.Aggregate;
import dev.gyre.sql.query.plan.BoundSelect.Grouping;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Leaves some columns of encrypted text to the key holder. The server groups by them too, and the key holder computes all that
 * reads them on those groups: {@code SUM(CASE WHEN type LIKE 'A%' THEN price END)} comes from each type's sum of prices. They are
 * the columns that {@linkplain PartnerKeys cost no groups}, and those of which an aggregate takes a function that the server lacks.
 */
final class WordGroups {
    private final Exprs exprs;
    private final Terms terms;
    private final BoundSelect query;
    private final Grouping grouping;
    private final Catalog catalog;
    private final List<Term> conditions;
    private final Set<Integer> words = new TreeSet<>();

    /** @param catalog with the columns of the query's joins */
    WordGroups(Exprs exprs, BoundSelect query, Grouping grouping, Catalog catalog, ServerLimits limits) {
        this.exprs = exprs;
        this.query = query;
        this.grouping = grouping;
        this.catalog = catalog;
        this.terms = new Terms(exprs, columns());
        this.conditions = terms.conjuncts(query.filter(), false);
        PartnerKeys partners = new PartnerKeys(exprs, catalog, query.joins(), grouping.keys());
        List<Expr> read = texts(Stream.concat(
                conditions.stream(), grouping.aggregates().stream().map(Aggregate::term)));
        read.forEach(partners::offer);
        read.stream().filter(partners::fixes).forEach(text -> words.add(text.input()));
        // A scan takes any other aggregate value by value, and bootstraps would take it for each word.
        if (grouping.aggregates().stream().allMatch(each -> each.fold().reducer() == Reducer.SUM)) {
            texts(grouping.aggregates().stream().map(Aggregate::term).filter(term -> !limits.allow(term.value())))
                    .stream()
                    .filter(text -> catalog.dictionarySize(text.input()) <= FinerKeys.MAX_VALUES)
                    .forEach(text -> words.add(text.input()));
        }
    }

    private int columns() {
        return catalog.schema().storedSize() + catalog.joined().size();
    }

    private static List<Expr> texts(Stream<Term> values) {
        return Expr.inOrder(values.map(Term::value).toList()).stream()
                .filter(node -> node.op() == Op.INPUT && node.text() && node.secret())
                .toList();
    }

    /**
     * Empty if there is no such column, or the aggregates cannot be had from groups.
     *
     * @param planner plans the finer grouping
     */
    Optional<QueryPlan> plan(Function<BoundSelect, Optional<QueryPlan>> planner) {
        List<Term> later = conditions.stream()
                .filter(each -> !Collections.disjoint(words, terms.inputs(each.value())))
                .toList();
        if (words.isEmpty() || narrows(later) || !grouping.aggregates().stream().allMatch(EarlyAggregation::serves)) {
            return Optional.empty();
        }
        Set<Integer> others = IntStream.range(0, columns())
                .boxed()
                .filter(id -> !words.contains(id))
                .collect(Collectors.toSet());
        EarlyAggregation moved = new EarlyAggregation(
                terms, others, catalog.rows(), query.filter().at());
        Grouping above = moved.above(grouping);
        List<Expr> row = new ArrayList<>(List.of(moved.above(terms.all(later))));
        above.terms().forEach(term -> row.add(term.value()));
        words.forEach(id -> moved.key(exprs.input(id, ColumnValues.traits(catalog.column(id)))));
        Term filter = query.filter()
                .with(terms.all(conditions.stream()
                        .filter(each -> !later.contains(each))
                        .toList()));
        return planner.apply(new BoundSelect(query.joins(), filter, moved.grouping(), List.of(), Long.MAX_VALUE))
                .map(finer -> {
                    ClientOperator groups = new ClientOperator.Group(
                            new ClientOperator.Compute(finer.client().root(), Piece.formula(row, moved.ids())),
                            above.keys().size(),
                            above.folds());
                    return new QueryPlan(
                            finer.server(), new PartPlan(finer.client().domains(), groups, List.of()), null);
                });
    }

    /** Whether these bound a stored number. Its sums were then made too narrow for the rows that fail them. */
    private boolean narrows(List<Term> later) {
        return Bounds.of(terms.all(later)).entrySet().stream().anyMatch(bound -> {
            JoinedColumn joined = catalog.joined().get(bound.getKey());
            return !bound.getValue().text() && (joined == null || joined.column() >= 0);
        });
    }
}
