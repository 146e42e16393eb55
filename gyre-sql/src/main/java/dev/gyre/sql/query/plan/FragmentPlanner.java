package dev.gyre.sql.query.plan;

import dev.gyre.Remedy;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.plan.BoundSelect.Grouping;
import dev.gyre.sql.query.plan.BoundSelect.Result;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One fragment to a {@link QueryPlan}: decides what the server computes, and what the key holder does. The server computes
 * all that is of one row, and the aggregates. Where it cannot, it sends the columns that the fragment reads, and the key
 * holder computes on those rows, if they may see them.
 */
final class FragmentPlanner {
    /** The key holder keeps each of these for every group. */
    private static final int MAX_CLIENT_AGGREGATES = 1_024;

    static final Remedy REVEAL =
            Remedy.of("let the key holder see the rows and finish the query", Remedy.Setting.REVEAL, "rows");

    private final Exprs exprs;
    private final Decimals decimals;
    private final boolean mayReveal;
    private final Map<Integer, Bounds.Bound> bounds;

    /** The table, and the same with the columns of its joins. */
    private final Catalog stored, catalog;

    private final int maxGroups;
    private final BoundSelect query;
    private final List<Result> results;

    /** All that is computed for each row, but for the filter. */
    private final List<Term> terms = new ArrayList<>();

    /** The parts of the filter, between its ANDs. */
    private final List<Expr> conjuncts = new ArrayList<>();

    private final ServerLimits limits;

    /** Whether the server only copies columns, and computes on nothing that is encrypted. */
    private boolean copies;

    /** @param mayReveal whether the key holder may see the table's rows */
    FragmentPlanner(Exprs exprs, BoundSelect query, Catalog catalog, boolean mayReveal, int maxGroups) {
        this.exprs = exprs;
        this.decimals = new Decimals(exprs);
        this.query = query;
        this.stored = catalog;
        this.catalog = catalog.joining(query.joins());
        this.mayReveal = mayReveal;
        this.maxGroups = maxGroups;
        this.bounds = Bounds.of(query.filter().value());
        Grouping grouping = query.grouping();
        this.results = query.results().stream().map(this::concealed).toList();
        if (grouping == null) {
            for (Result result : results) {
                Stream.concat(
                                Stream.of(result.value().expr()),
                                Stream.ofNullable(result.value().variable()))
                        .forEach(part -> terms.add(new Term(part, "SELECT", result.at())));
            }
        } else {
            terms.addAll(grouping.keys());
            grouping.aggregates().forEach(aggregate -> terms.add(aggregate.term()));
        }
        conjuncts.addAll(Terms.split(Op.AND, query.filter().value()));
        this.limits = new ServerLimits(
                Stream.concat(Stream.of(query.filter()), terms.stream())
                        .map(Term::value)
                        .toList(),
                this.catalog);
    }

    /** The key holder divides a row's quotient, unless that would show them the dividend and divisor of other people's rows. */
    private Result concealed(Result result) {
        Typed value = result.value();
        return !mayReveal && value.variable() != null && value.expr().secret()
                ? new Result(decimals.cut(value), result.at())
                : result;
    }

    private Expr filter(Predicate<Expr> part) {
        return exprs.tree(
                Op.AND,
                Stream.concat(conjuncts.stream().filter(part), Stream.of(exprs.truth(true)))
                        .distinct()
                        .toList());
    }

    private Expr secretFilter() {
        return filter(part -> part.secret() && atServer(part));
    }

    private boolean atServer(Expr condition) {
        return limits.allow(condition) && !(copies && condition.secret());
    }

    private ServerColumns newColumns() {
        return new ServerColumns(exprs, catalog, bounds, secretFilter().secret(), maxGroups);
    }

    /**
     * Sends the stored columns of the rows that pass the clear filter. A row that fails an encrypted filter would be sent all the
     * same, so blanking it is worth its cost only to hide other people's values.
     */
    QueryPlan columns() {
        copies = !catalog.underPublicKey() && !callsModel();
        ServerColumns server = newColumns();
        return assemble(server, false, fromColumns(server), null);
    }

    private boolean callsModel() {
        return Expr.inOrder(Stream.concat(conjuncts.stream(), terms.stream().map(Term::value))
                        .toList())
                .stream()
                .anyMatch(node -> node.op() == Op.PREDICTION);
    }

    /** Shortcuts leave work on the table's values to the key holder, who may not be given a model, or other people's values. */
    private boolean takesShortcuts() {
        return !catalog.underPublicKey() && !callsModel();
    }

    private boolean sealed() {
        return query.filter().value().sealed()
                || terms.stream().anyMatch(term -> term.value().sealed());
    }

    QueryPlan plan() {
        Grouping grouping = query.grouping();
        boolean shortcuts = takesShortcuts();
        if (grouping == null
                && shortcuts
                && Expr.inOrder(terms.stream().map(Term::value).toList()).stream()
                        .anyMatch(node -> node.op() == Op.PERIODS && node.secret())) {
            // Each row travels in any case, and its year or month would take the server hundreds of bootstraps.
            ServerColumns server = newColumns();
            return assemble(server, false, fromColumns(server), "the calendar is cheaper in the clear");
        }
        if (grouping != null && maxGroups > QueryPlan.MAX_SECRET_GROUPS && shortcuts) {
            Optional<QueryPlan> scan = byWords(grouping).or(() -> byFinerKeys(grouping));
            if (scan.isPresent()) {
                return scan.get();
            }
        }
        try {
            limits.require(query.filter(), false);
            for (int i = 0; i < terms.size(); i++) {
                limits.require(
                        terms.get(i), grouping != null && i < grouping.keys().size());
            }
            ServerColumns server = newColumns();
            ClientOperator rows = grouping == null
                    ? values(server)
                    : new GroupPlanner(exprs, server, grouping).plan(keys -> keys(server, keys, server::keys), null);
            return assemble(server, grouping != null, rows, null);
        } catch (BeyondServer obstacle) {
            if (!mayReveal) {
                throw obstacle.refusal(REVEAL);
            }
            if (grouping != null && grouping.aggregates().size() > MAX_CLIENT_AGGREGATES) {
                throw obstacle.refusal();
            }
            ServerColumns server = newColumns();
            return assemble(server, false, fromColumns(server), obstacle.getMessage());
        }
    }

    private List<Expr> keys(ServerColumns server, List<Term> keys, Function<List<Term>, List<Expr>> others) {
        return query.joins().isEmpty() || !takesShortcuts()
                ? others.apply(keys)
                : new PartnerKeys(exprs, catalog, query.joins(), keys).keys(server, others);
    }

    /** A prepared query has no need of this: the key holder has looked its words up. */
    private Optional<QueryPlan> byWords(Grouping grouping) {
        return sealed()
                ? Optional.empty()
                : new WordGroups(exprs, query, grouping, catalog, limits)
                        .plan(finer -> new FragmentPlanner(exprs, finer, stored, mayReveal, maxGroups)
                                .byFinerKeys(Objects.requireNonNull(finer.grouping())));
    }

    /** A grouping for a scan, with what it cannot do of the keys and the filter left to the key holder. */
    private Optional<QueryPlan> byFinerKeys(Grouping grouping) {
        boolean sealed = sealed();
        Expr rest = filter(part -> !atServer(part));
        if (sealed && !readsFewWords(rest)) {
            return Optional.empty();
        }
        if (!Bounds.of(rest).isEmpty()) {
            // The aggregates were narrowed to rows that the server cannot pick.
            return Optional.empty();
        }
        try {
            grouping.aggregates().forEach(aggregate -> limits.require(aggregate.term(), false));
            if (sealed) {
                limits.require(query.filter().with(rest), true);
                grouping.keys().forEach(key -> limits.require(key, true));
            }
            ServerColumns server = newColumns();
            ClientOperator rows = new GroupPlanner(exprs, server, grouping)
                    .plan(
                            keys -> keys(
                                    server,
                                    keys,
                                    sealed ? server::keys : new FinerKeys(exprs, server, limits, catalog)::keys),
                            rest.isTrue() ? null : query.filter().with(rest));
            return Optional.of(assemble(server, true, rows, null));
        } catch (BeyondServer _) {
            return Optional.empty();
        }
    }

    /** Whether a condition reads one column, of encrypted text, whose dictionary is small enough to group by. */
    private boolean readsFewWords(Expr condition) {
        List<Expr> inputs = Expr.inOrder(List.of(condition)).stream()
                .filter(node -> node.op() == Op.INPUT)
                .toList();
        return inputs.size() == 1
                && inputs.getFirst().text()
                && inputs.getFirst().secret()
                && catalog.dictionarySize(inputs.getFirst().input()) <= FinerKeys.MAX_VALUES;
    }

    /** The server computes each row's results. */
    private ClientOperator values(ServerColumns server) {
        List<Expr> row = new ArrayList<>(List.of(server.passed()));
        for (Result result : results) {
            boolean fraction = query.results().get(row.size() - 1).value().variable() != null;
            Typed value = result.value().with(server.value(result.value().expr(), result.at()));
            Expr variable = value.variable();
            row.add(
                    !fraction
                            ? value.expr()
                            : decimals.whole(
                                    variable == null
                                            ? value
                                            : value.over(value.constant(), server.value(variable, result.at()))));
        }
        return received(server, row);
    }

    /** The server sends the columns that the key holder needs to compute all the rest. */
    private ClientOperator fromColumns(ServerColumns server) {
        Grouping grouping = query.grouping();
        Expr condition = filter(part -> !atServer(part));
        List<Expr> wanted = new ArrayList<>(List.of(condition));
        if (grouping == null) {
            results.forEach(result -> wanted.add(decimals.foldable(result.value())));
        } else {
            terms.forEach(term -> wanted.add(term.value()));
        }
        // A prediction travels as a further column. One that the server cannot compute stays, and the plan is refused.
        List<Expr> predictions = Expr.inOrder(wanted).stream()
                .filter(node -> node.op() == Op.PREDICTION && limits.allow(node))
                .toList();
        if (!predictions.isEmpty()) {
            wanted.replaceAll(Terms.rewriter(
                    exprs,
                    node -> predictions.contains(node)
                            ? exprs.input(~predictions.indexOf(node), node.traits())
                            : null));
        }
        // The filter's inputs were made first, and so win: the others are narrowed to the rows that pass it.
        Map<Integer, Integer> places = new LinkedHashMap<>();
        List<Expr> row = new ArrayList<>(List.of(server.passed()));
        for (Expr node : Expr.inOrder(wanted)) {
            if (node.op() == Op.INPUT && places.putIfAbsent(node.input(), places.size()) == null) {
                row.add(server.value(
                        node.input() < 0 ? predictions.get(~node.input()) : node,
                        query.filter().at()));
            }
        }
        ClientOperator rows = new ClientOperator.Compute(received(server, row), Formula.of(wanted, places::get));
        if (grouping == null) {
            return rows;
        }
        return new ClientOperator.Group(rows, grouping.keys().size(), grouping.folds());
    }

    private static ClientOperator received(ServerColumns server, List<Expr> row) {
        return new ClientOperator.Compute(
                new ClientOperator.Receive(server.columns().size()), Formula.of(row));
    }

    private QueryPlan assemble(
            ServerColumns server, boolean aggregates, ClientOperator rows, @Nullable String obstacle) {
        Relation source = new Relation.TableScan(stored, 0);
        for (ClearJoin join : query.joins()) {
            source = new Relation.Join(source, join);
        }
        source = new Relation.Filter(source, filter(part -> !part.secret() && limits.allow(part)));
        source = new Relation.Filter(source, secretFilter());
        if (query.rowsNeeded() < Long.MAX_VALUE
                && conjuncts.stream().allMatch(part -> !part.secret() && atServer(part))) {
            source = new Relation.Limit(source, query.rowsNeeded());
        }
        int firstId = source.columnIds().size();
        return new QueryPlan(
                aggregates
                        ? new Relation.Aggregate(source, firstId, server.columns())
                        : new Relation.Project(source, firstId, server.columns()),
                new PartPlan(server.domains(), rows, List.of()),
                obstacle);
    }
}
