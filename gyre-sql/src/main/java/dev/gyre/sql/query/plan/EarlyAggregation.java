package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.plan.BoundSelect.Aggregate;
import dev.gyre.sql.query.plan.BoundSelect.Grouping;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Position;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Moves aggregates below a join, to its largest table. The server groups that table by all that the rest of the query reads
 * of it, and the key holder joins those groups and merges them. The rows of such a group all have the same partners, so a sum
 * over the join is a sum of the groups' sums. Each stored row enters one total once, so the join adds no noise.
 */
final class EarlyAggregation {
    private final Terms terms;
    private final Exprs exprs;
    private final Set<Integer> columns;
    private final long rows;
    private final Position at;
    private final Map<Integer, Term> keys = new LinkedHashMap<>();
    private final Map<Integer, Aggregate> partials = new LinkedHashMap<>();
    private final UnaryOperator<Expr> onKeys;

    EarlyAggregation(Terms terms, Node.Scan table) {
        this(terms, terms.made(table), table.catalog().joining(table.joins()).rows(), table.at());
    }

    /** For a table of so many rows that has the columns of these ids. All others are on the other side of the join. */
    EarlyAggregation(Terms terms, Set<Integer> columns, long rows, Position at) {
        this.terms = terms;
        this.exprs = terms.exprs;
        this.columns = columns;
        this.rows = rows;
        this.at = at;
        this.onKeys = Terms.rewriter(exprs, node -> !reads(node) ? node : within(node) ? key(node) : null);
    }

    /** Whether an aggregate can be had from groups. */
    static boolean serves(Aggregate aggregate) {
        return aggregate.fold().reducer() != Reducer.COLLECT
                && aggregate.term().value().op() != Op.FRACTION;
    }

    /** Whether no part of these that would go to the server is made from a hidden constant, or scaled by its digits. */
    boolean hides(Stream<Term> values) {
        return !exprs.seals()
                || Expr.inOrder(values.map(Term::value).toList()).stream()
                        .filter(node -> reads(node) && !within(node))
                        .noneMatch(node -> node.op() == Op.SEALED
                                || node.operands().stream().anyMatch(part -> reads(part) && Polynomial.isScaled(part)));
    }

    /** What the server computes. It is complete once all that is read above has been {@linkplain #above(Expr) rewritten}. */
    Grouping grouping() {
        return new Grouping(List.copyOf(keys.values()), List.copyOf(partials.values()));
    }

    List<Integer> ids() {
        return Stream.concat(keys.keySet().stream(), partials.keySet().stream()).toList();
    }

    /** An expression of a joined row, as one of a joined group. Its largest parts that read the table alone become keys. */
    Expr above(Expr value) {
        return onKeys.apply(value);
    }

    Grouping above(Grouping grouping) {
        List<Aggregate> aggregates = new ArrayList<>();
        for (Aggregate each : grouping.aggregates()) {
            Term term = each.term();
            Reducer reducer = each.fold().reducer();
            Expr value = !each.merges()
                    ? above(term.value())
                    : reducer == Reducer.SUM
                            ? sum(term, each.count(), new HashMap<>())
                            : within(term.value()) ? partial(each) : above(term.value());
            aggregates.add(new Aggregate(each.fold(), term.with(value), false));
        }
        return new Grouping(
                grouping.keys().stream()
                        .map(key -> key.with(above(key.value())))
                        .toList(),
                aggregates);
    }

    /** An expression's sum over one of the table's groups, beside one row of the other tables. */
    private Expr sum(Term term, boolean count, Map<Expr, Expr> done) {
        Expr value = term.value();
        Expr known = value.isNull() ? value : done.get(value);
        if (known != null) {
            return known;
        }
        IntFunction<Expr> part = operand -> sum(term.with(value.operand(operand)), false, done);
        Expr sum;
        if (reads(value) && within(value)) {
            sum = partial(new Aggregate(Aggregate.of(Reducer.SUM, term).fold(), term, count));
        } else if (reads(value) && value.op() == Op.IF && !reads(value.operand(0))) {
            sum = exprs.call(Op.IF, value.operand(0), part.apply(1), part.apply(2));
        } else if (reads(value) && value.op() == Op.MULTIPLY && !(reads(value.operand(0)) && reads(value.operand(1)))) {
            int own = reads(value.operand(0)) ? 0 : 1;
            sum = exprs.call(Op.MULTIPLY, value.operand(1 - own), part.apply(own));
        } else if (reads(value) && (value.op() == Op.ADD || value.op() == Op.SUBTRACT) && !value.nullable()) {
            sum = exprs.call(value.op(), part.apply(0), part.apply(1));
        } else {
            Term row = term.with(exprs.truth(true));
            sum = exprs.call(
                    Op.MULTIPLY,
                    above(value),
                    partial(new Aggregate(Aggregate.of(Reducer.SUM, row).fold(), row, true)));
        }
        done.put(value, sum);
        return sum;
    }

    private boolean reads(Expr value) {
        return !Collections.disjoint(columns, terms.inputs(value));
    }

    private boolean within(Expr value) {
        return columns.containsAll(terms.inputs(value));
    }

    /** A column keeps its id as a key, so that subqueries can still read it. */
    Expr key(Expr value) {
        int id = value.op() == Op.INPUT ? value.input() : terms.newId();
        keys.putIfAbsent(id, new Term(value, "a join's key", at));
        return terms.column(id, value, false);
    }

    private Expr partial(Aggregate aggregate) {
        Expr value = aggregate.term().value();
        int id = partials.entrySet().stream()
                .filter(entry -> entry.getValue().term().value().equals(value)
                        && entry.getValue().fold().equals(aggregate.fold()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseGet(terms::newId);
        partials.putIfAbsent(id, aggregate);
        Range range = aggregate.fold().reducer() == Reducer.SUM ? value.range().sumOf(rows) : value.range();
        return exprs.input(id, new Expr.Traits(range, true, value.text(), false));
    }
}
