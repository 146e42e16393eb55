package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.plan.BoundSelect.Aggregate;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a grouping that the server computes: its keys and measures, and how the key holder merges those into the query's groups. */
final class GroupPlanner {
    private final Exprs exprs;
    private final ServerColumns server;
    private final BoundSelect.Grouping grouping;

    /** What each of the server's groups gives to the key holder's: the keys, and then a value for each fold. */
    private final List<Expr> given = new ArrayList<>();

    private final List<Fold> folds = new ArrayList<>();

    /** For an aggregated value, each value that it could have, and the fold that says whether it occurs. */
    private final Map<Expr, Map<BigInteger, Expr>> occurrences = new HashMap<>();

    GroupPlanner(Exprs exprs, ServerColumns server, BoundSelect.Grouping grouping) {
        this.exprs = exprs;
        this.server = server;
        this.grouping = grouping;
    }

    /**
     * An operator whose rows are the query's groups: their keys, and then their aggregates.
     *
     * @param keysOf asks the server for the keys, as {@link ServerColumns#keys} does
     * @param filter a condition that the key holder applies to the server's groups, as one more key
     */
    ClientOperator plan(Function<List<Term>, List<Expr>> keysOf, @Nullable Term filter) {
        // What the server cannot reduce becomes one more key, and the fold then sees each value that occurs. Keys
        // multiply,
        // so where several numbers are counted DISTINCT, each is tested for its values instead.
        List<Aggregate> distinct =
                grouping.aggregates().stream().filter(GroupPlanner::isDistinct).toList();
        boolean several = distinct.stream()
                        .map(aggregate -> aggregate.term().value())
                        .filter(Expr::secret)
                        .distinct()
                        .count()
                > 1;
        List<Aggregate> keyed = grouping.aggregates().stream()
                .filter(aggregate -> {
                    Expr value = aggregate.term().value();
                    if (aggregate.fold().reducer() == Reducer.COLLECT) {
                        return true;
                    }
                    return isDistinct(aggregate)
                            ? !several || value.text() || !value.secret()
                            : value.text() && value.secret() && value.op() != Op.INPUT;
                })
                .toList();
        List<Term> terms = new ArrayList<>(grouping.keys());
        keyed.forEach(aggregate -> terms.add(aggregate.term()));
        Stream.ofNullable(filter).forEach(terms::add);
        List<Expr> keys = keysOf.apply(terms);
        given.addAll(keys.subList(0, grouping.keys().size()));

        Map<Aggregate, Expr> early = new HashMap<>();
        for (int i = 0; i < keyed.size(); i++) {
            early.put(keyed.get(i), keys.get(given.size() + i));
        }
        // Counts come first, as a sum can then use one to say whether it is NULL.
        for (Aggregate aggregate : grouping.aggregates()) {
            if (aggregate.count()) {
                early.put(aggregate, server.measure(Reducer.SUM, aggregate.term()));
            } else if (aggregate.fold().reducer() == Reducer.COLLECT) {
                Expr value = Objects.requireNonNull(early.get(aggregate));
                early.put(
                        aggregate,
                        isDistinct(aggregate)
                                ? value
                                : exprs.builtin("weigh", List.of(value, server.frequency(aggregate.term()))));
            } else if (server.hidesRowsOf(aggregate.term().value())) {
                early.put(aggregate, server.keys(List.of(aggregate.term())).getFirst());
            }
        }

        List<Expr> row = new ArrayList<>(List.of(exprs.truth(true)));
        for (int key = 0; key < grouping.keys().size(); key++) {
            row.add(passedOn(key));
        }
        for (Aggregate aggregate : grouping.aggregates()) {
            Expr value = early.get(aggregate);
            if (value == null && isDistinct(aggregate)) {
                row.add(fromOccurrences(aggregate));
            } else {
                row.add(fold(
                        aggregate.fold(),
                        value != null ? value : server.reduced(aggregate.fold().reducer(), aggregate.term())));
            }
        }
        given.addFirst(filter == null ? server.occupied() : exprs.call(Op.AND, server.occupied(), keys.getLast()));
        ClientOperator received = new ClientOperator.Compute(
                new ClientOperator.Receive(server.columns().size()), Formula.of(given));
        ClientOperator groups =
                new ClientOperator.Group(received, grouping.keys().size(), List.copyOf(folds));
        return occurrences.isEmpty() ? groups : new ClientOperator.Compute(groups, Formula.of(row));
    }

    private static boolean isDistinct(Aggregate aggregate) {
        return aggregate.fold().over() != Over.ALL_VALUES;
    }

    /** The sum, or the number, of the values that occur; NULL if none does. */
    private Expr fromOccurrences(Aggregate aggregate) {
        Map<BigInteger, Expr> occurs =
                occurrences.computeIfAbsent(aggregate.term().value(), _ -> {
                    Map<BigInteger, Expr> measures = server.occurrences(aggregate.term());
                    measures.replaceAll((_, measure) -> fold(new Fold(Reducer.MAX, Over.ALL_VALUES), measure));
                    return measures;
                });
        boolean counting = aggregate.fold().over() == Over.ONE_FOR_EACH_DISTINCT_VALUE;
        List<Expr> terms = new ArrayList<>();
        occurs.forEach((value, found) -> terms.add(
                exprs.call(Op.IF, found, exprs.constant(counting ? BigInteger.ONE : value), exprs.number(0))));
        Expr any = exprs.tree(Op.OR, List.copyOf(occurs.values()));
        return exprs.call(Op.IF, any, exprs.tree(Op.ADD, terms), exprs.constant(null));
    }

    private Expr fold(Fold fold, Expr value) {
        folds.add(fold);
        given.add(value);
        return passedOn(given.size() - 1);
    }

    /** A value of the key holder's group. It is only handed on, or used as a boolean. */
    private Expr passedOn(int index) {
        return exprs.input(index, new Expr.Traits(Range.BOOLEAN, true, false, false));
    }
}
