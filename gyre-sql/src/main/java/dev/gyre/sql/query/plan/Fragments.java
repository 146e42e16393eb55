package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.plan.BoundSelect.Grouping;
import dev.gyre.sql.query.plan.BoundSelect.Result;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The fragments of one statement. One that is asked for twice is computed and sent once. */
final class Fragments {
    /** Why the key holder wants a fragment's rows. */
    enum Purpose {
        /** They are the answer's rows, or its groups. */
        ANSWER,
        /** They are the groups of a query inside the statement. */
        GROUPS,
        /** They are partial aggregates, in the place of rows. */
        PARTIAL,
        /** The rest of the statement is computed on them. */
        ROWS
    }

    private final Terms terms;
    private final RowTravel travel;
    private final ServerJoins.Reach reach;
    private final List<Fragment> fragments = new ArrayList<>();
    private final Map<List<Object>, Integer> parts = new HashMap<>();

    Fragments(Terms terms, RowTravel travel, ServerJoins.Reach reach) {
        this.reach = reach;
        this.terms = terms;
        this.travel = travel;
    }

    List<Fragment> all() {
        return List.copyOf(fragments);
    }

    /** The stored columns of a table's rows that pass some conditions. */
    Piece columns(Node.Scan scan, List<Term> conditions, Set<Integer> needed) {
        List<Integer> ids = scan.ids().stream().filter(needed::contains).toList();
        List<Result> values = ids.stream()
                .map(id -> new Result(new Typed(terms.read(scan, id), SqlType.NULL), scan.at()))
                .toList();
        return add(scan, conditions, null, values, Long.MAX_VALUE, Purpose.ROWS, ids);
    }

    /** Rows of results, or with a grouping its groups, under these ids. */
    Piece add(
            Node.Scan scan,
            List<Term> conditions,
            @Nullable Grouping grouping,
            List<Result> results,
            long rowsNeeded,
            Purpose purpose,
            List<Integer> ids) {
        Term filter = new Term(
                terms.all(conditions),
                "WHERE",
                conditions.isEmpty() ? scan.at() : conditions.getFirst().at());
        List<Expr> roots = new ArrayList<>(List.of(filter.value()));
        results.forEach(result -> roots.add(terms.decimals.foldable(result.value())));
        if (grouping != null) {
            grouping.terms().forEach(term -> roots.add(term.value()));
        }
        UnaryOperator<Expr> defined = terms.substitution(scan.defined());
        roots.replaceAll(defined);
        Catalog catalog = scan.catalog();
        Catalog joined = catalog.joining(scan.joins());
        boolean mayReveal = travel.allows(joined)
                || (travel != RowTravel.NONE && roots.stream().noneMatch(Expr::secret));
        Supplier<GyreException> refusal = () -> scan.at()
                .error(
                        ErrorCode.NOT_SUPPORTED,
                        "the key holder would have to finish this query on the rows of "
                                + Syntax.Name.spell(scan.name())
                                + (travel == RowTravel.NONE
                                        ? ", and no rows may travel"
                                        : ", which are under a public key and so other people's")
                                + whyNotJoined(),
                        FragmentPlanner.REVEAL);
        // Once the server has made all the joins that it can, partial aggregates are all that is left to try.
        boolean mayBeFiner = reach.dear() && !terms.exprs.seals() && !joined.underPublicKey();
        if (!mayReveal && (purpose == Purpose.ROWS || (purpose == Purpose.PARTIAL && !mayBeFiner))) {
            throw refusal.get();
        }

        // A fragment has a graph of its own, in which ids are the schema's indexes, and joined columns follow. Its
        // nodes keep their order.
        List<Integer> stored = scan.ids();
        Exprs exprs = new Exprs();
        UnaryOperator<Expr> moved = Terms.rewriter(
                exprs, node -> node.op() == Op.INPUT ? exprs.input(stored.indexOf(node.input()), node.traits()) : null);
        Expr.inOrder(roots).forEach(node -> Objects.requireNonNull(moved.apply(node)));
        UnaryOperator<Expr> local = value -> moved.apply(defined.apply(value));
        List<ClearJoin> joins = scan.joins().stream()
                .map(join -> new ClearJoin(
                        join.source(),
                        join.keys().stream().map(local).toList(),
                        join.ids().stream().map(stored::indexOf).toList(),
                        join.partners()))
                .toList();
        BoundSelect query = new BoundSelect(
                joins,
                filter.with(local.apply(filter.value())),
                grouping == null ? null : grouping.map(local),
                results.stream()
                        .map(result -> new Result(moved(result.value(), local), result.at()))
                        .toList(),
                rowsNeeded);
        List<Object> identity = List.of(
                scan.table(),
                joins.stream()
                        .map(join -> List.of(Formula.of(join.keys()), join.source()))
                        .toList(),
                purpose,
                rowsNeeded,
                Formula.of(roots.stream().map(local).toList()),
                grouping == null ? "rows" : grouping.folds(),
                // To merge two would show that their hidden constants are equal.
                roots.stream().anyMatch(Expr::sealed) ? fragments.size() : -1);
        // The server finishes a query on other people's values, so its groups do not travel, however many they are.
        boolean staysAtServer = joined.underPublicKey() && roots.stream().anyMatch(Expr::secret);
        int part = parts.computeIfAbsent(identity, _ -> {
            IntFunction<FragmentPlanner> planner =
                    maxGroups -> new FragmentPlanner(exprs, query, catalog, mayReveal, maxGroups);
            Supplier<QueryPlan> columns = () -> planner.apply(1).columns();
            fragments.add(new Fragment(
                    scan.table(),
                    joined.underPublicKey(),
                    maxGroups -> purpose == Purpose.ROWS || (maxGroups == 0 && mayReveal)
                            ? columns.get()
                            : planner.apply(maxGroups).plan(),
                    purpose == Purpose.PARTIAL ? columns : null,
                    mayReveal || staysAtServer || purpose == Purpose.ANSWER ? null : refusal));
            return fragments.size() - 1;
        });
        double rows =
                grouping != null && grouping.keys().isEmpty() ? 1 : catalog.rows() * Math.pow(0.4, conditions.size());
        return new Piece(new ClientOperator.Receive(part, ids.size()), ids, Math.max(1, rows), 1);
    }

    private String whyNotJoined() {
        return reach.tooLarge().stream()
                .findFirst()
                .map(name -> ". The server cannot join " + Syntax.Name.spell(name) + PartnerReader.TOO_LARGE)
                .orElse("");
    }

    private static Typed moved(Typed value, UnaryOperator<Expr> change) {
        Expr variable = value.variable();
        Typed moved = value.with(change.apply(value.expr()));
        return variable == null ? moved : moved.over(value.constant(), change.apply(variable));
    }
}
