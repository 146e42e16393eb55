package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The subqueries of the clauses that read one node's rows. Each becomes a column of those rows. */
final class SubqueryBinder {
    private record Added(Node query, int id, boolean exists) {
        Node over(Node source) {
            return new Node.Subquery(source, query, id, exists);
        }
    }

    private final QueryBinder query;
    private final Terms terms;
    private final List<Added> added = new ArrayList<>();

    /** The tests for which NULL is as good as FALSE. */
    private final Set<Syntax> decisive = Collections.newSetFromMap(new IdentityHashMap<>());

    SubqueryBinder(QueryBinder query) {
        this.query = query;
        this.terms = query.terms();
    }

    /** Binds a condition that keeps the rows where it is true; true if there is none. */
    Expr condition(@Nullable Syntax syntax, RowScope scope) {
        if (syntax != null) {
            markDecisive(syntax);
        }
        return terms.onFingerprints(scope.binder().condition(syntax, scope.place()));
    }

    private void markDecisive(Syntax syntax) {
        decisive.add(syntax);
        if (syntax instanceof Syntax.Call call && Set.of("AND", "OR").contains(call.name())) {
            call.operands().forEach(this::markDecisive);
        }
    }

    /** A node's rows with the columns of all the subqueries so far. */
    Node over(Node source) {
        for (Added subquery : added) {
            source = subquery.over(source);
        }
        return source;
    }

    /** The two sides of an outer join, each with the columns of the subqueries that read it. */
    List<Node> overEither(Node left, Node right, Position at) {
        for (Added subquery : added) {
            Set<Integer> read = terms.free(subquery.query());
            if (Collections.disjoint(read, terms.made(right))) {
                left = subquery.over(left);
            } else if (Collections.disjoint(read, terms.made(left))) {
                right = subquery.over(right);
            } else {
                throw at.unsupported("a subquery that reads both sides of an outer join in its ON");
            }
        }
        return List.of(left, right);
    }

    Typed bind(Syntax.Subquery subquery, RowScope scope) {
        Position at = subquery.at();
        BoundQuery rows = query.within(scope.in(scope.place())).bind(subquery.query());
        if (subquery.test().equals("EXISTS")) {
            return Typed.bool(exists(rows.node()));
        }
        int width = Math.max(1, subquery.operands().size());
        if (rows.columns().size() != width) {
            throw at.error(
                    ErrorCode.SYNTAX_ERROR,
                    "this subquery must give " + (width == 1 ? "one column" : width + " columns") + ", not "
                            + rows.columns().size());
        }
        if (width > 1) {
            return Typed.bool(hasRow(subquery, rows, scope));
        }
        Typed value = rows.columns().getFirst().value();
        if (subquery.test().isEmpty()) {
            return terms.decimals.unfold(value, scalar(rows.node(), terms.decimals.foldable(value), at));
        }
        Exprs exprs = terms.exprs;
        Typed sought = scope.binder().bind(subquery.operands().getFirst());
        Invocation pair = new Invocation(exprs, subquery.test(), List.of(sought, value), at);
        Expr match = pair.sql("a " + subquery.test() + " b", sought, value).expr();
        Expr found = exists(new Node.Filter(rows.node(), new Term(terms.onFingerprints(match), "the subquery", at)));
        if (decisive.contains(subquery) || !match.nullable()) {
            return Typed.bool(found);
        }
        // With no match, it is unknown if the subquery has rows, and the value or any of those is NULL.
        int id = terms.newId();
        Term missing = new Term(exprs.call(Op.IS_NULL, value.expr()), "the subquery", at);
        Node summary = new Node.Grouped(
                rows.node(),
                new BoundSelect.Grouping(List.of(), List.of(BoundSelect.Aggregate.of(Reducer.MAX, missing))),
                List.of(id));
        Expr anyMissing = scalar(summary, exprs.input(id, new Expr.Traits(Range.BOOLEAN, true, false, false)), at);
        Expr unknown =
                exprs.unlessNull(anyMissing, exprs.call(Op.OR, anyMissing, exprs.call(Op.IS_NULL, sought.expr())));
        return Typed.bool(
                exprs.call(Op.OR, found, exprs.call(Op.IF, unknown, exprs.constant(null), exprs.truth(false))));
    }

    /** IN, of a row of values. With no equal row, it is unknown if NULLs leave any row's test so. */
    private Expr hasRow(Syntax.Subquery subquery, BoundQuery rows, RowScope scope) {
        Exprs exprs = terms.exprs;
        List<Expr> equalities = new ArrayList<>();
        for (Syntax operand : subquery.operands()) {
            Invocation pair = new Invocation(
                    exprs,
                    "IN",
                    List.of(
                            scope.binder().bind(operand),
                            rows.columns().get(equalities.size()).value()),
                    subquery.at());
            equalities.add(pair.compare(Op.EQUAL, pair.argument(0), pair.argument(1)));
        }
        Expr match = exprs.tree(Op.AND, equalities);
        Term test = new Term(terms.onFingerprints(match), "the subquery", subquery.at());
        Expr found = exists(new Node.Filter(rows.node(), test));
        if (decisive.contains(subquery) || !match.nullable()) {
            return found;
        }
        Expr unknown = exists(new Node.Filter(rows.node(), test.with(exprs.call(Op.IS_NULL, match))));
        return exprs.call(Op.OR, found, exprs.call(Op.IF, unknown, exprs.constant(null), exprs.truth(false)));
    }

    private Expr exists(Node rows) {
        added.add(new Added(rows, terms.newId(), true));
        return terms.exprs.input(added.getLast().id(), new Expr.Traits(Range.BOOLEAN, false, false, false));
    }

    private Expr scalar(Node rows, Expr value, Position at) {
        added.add(new Added(terms.output(rows, List.of(value), at), terms.newId(), false));
        return terms.column(added.getLast().id(), value, true);
    }
}
