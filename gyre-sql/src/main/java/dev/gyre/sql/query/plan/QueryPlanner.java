package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.plan.BoundSelect.Aggregate;
import dev.gyre.sql.query.plan.BoundSelect.Grouping;
import dev.gyre.sql.query.plan.BoundSelect.Result;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * SQL text to a {@link QueryPlan}: decides what the server computes, and what the key holder does. The server computes all
 * that is of one row, and the aggregates. Where it cannot, it sends the columns that the query reads, and the key holder
 * computes on those rows. That is refused for a table under a public key, whose rows are other people's.
 */
public final class QueryPlanner {
    /** The key holder keeps each of these for every group. */
    private static final int MAX_CLIENT_AGGREGATES = 1_024;

    private final Exprs exprs = new Exprs();
    private final Decimals decimals = new Decimals(exprs);
    private final Select select;
    private final Catalog catalog;
    private final int maxGroups;
    private final BoundSelect query;
    private final List<Result> results;

    /** All that is computed for each row, but for the filter. */
    private final List<Term> terms = new ArrayList<>();

    /** The parts of the filter, between its ANDs. */
    private final List<Expr> conjuncts = new ArrayList<>();

    private final ServerLimits limits;

    private QueryPlanner(Select select, Catalog catalog, int maxGroups) {
        this.select = select;
        this.catalog = catalog;
        this.maxGroups = maxGroups;
        this.query = new SelectBinder(exprs, select, catalog).bind();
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
        split(query.filter().value());
        this.limits = new ServerLimits(
                Stream.concat(Stream.of(query.filter()), terms.stream())
                        .map(Term::value)
                        .toList(),
                catalog);
    }

    public static QueryPlan plan(String sql, Catalog catalog) {
        return plan(sql, catalog, QueryPlan.MAX_SECRET_GROUPS);
    }

    /** Plans for a method that can make at most so many groups of encrypted keys. */
    public static QueryPlan plan(String sql, Catalog catalog, int maxGroups) {
        return new QueryPlanner(Parser.statement(sql, Functions::exists), catalog, maxGroups).plan();
    }

    /** Plans a statement on the tables that it names. */
    public static StatementPlan plan(String sql, List<Catalog> tables, boolean revealRows) {
        Select select = Parser.statement(sql, Functions::exists);
        int table = IntStream.range(0, tables.size())
                .filter(i -> tables.get(i).names().stream()
                        .map(Names::fold)
                        .anyMatch(Names.fold(select.from().table()).replaceFirst("^public\\.", "")::equals))
                .findFirst()
                .orElse(0);
        Catalog named = tables.get(table);
        Catalog catalog = new Catalog(
                named.names(),
                named.schema(),
                named.rows(),
                named.dictionarySizes(),
                named.underPublicKey() && !revealRows);
        QueryPlanner planner = new QueryPlanner(select, catalog, 1 << 17);
        return new StatementPlan(
                List.of(new Fragment(table, maxGroups -> plan(sql, catalog, maxGroups))),
                new ClientOperator.Receive(planner.plan().client().root().width()),
                planner.query.answer());
    }

    /** The names of the tables that a statement reads, {@linkplain Names#fold folded}. It refuses any error of syntax. */
    public static Set<String> tablesRead(String sql) {
        return Set.of(Names.fold(Parser.statement(sql, Functions::exists).from().table())
                .replaceFirst("^public\\.", ""));
    }

    /** Says, of a column's name, whether a query may read that column. It needs no table, and refuses any error of syntax. */
    public static Predicate<String> columnsRead(String sql) {
        List<Syntax.Reference> references =
                Parser.statement(sql, Functions::exists).references();
        Set<String> names = references.stream()
                .flatMap(reference -> reference instanceof Syntax.Name name ? Stream.of(name.name()) : Stream.of())
                .map(Names::fold)
                .collect(Collectors.toSet());
        boolean all = references.stream().anyMatch(Syntax.Star.class::isInstance);
        return column -> all || names.contains(Names.fold(column));
    }

    /** The key holder divides a row's quotient, unless that would show them the dividend and divisor of other people's rows. */
    private Result concealed(Result result) {
        Typed value = result.value();
        return catalog.underPublicKey()
                        && query.grouping() == null
                        && value.variable() != null
                        && value.expr().secret()
                ? new Result(decimals.cut(value), result.at())
                : result;
    }

    private void split(Expr filter) {
        if (filter.op() == Op.AND) {
            filter.operands().forEach(this::split);
        } else {
            conjuncts.add(filter);
        }
    }

    private Expr filter(Predicate<Expr> part) {
        return exprs.tree(
                Op.AND,
                Stream.concat(conjuncts.stream().filter(part), Stream.of(exprs.truth(true)))
                        .distinct()
                        .toList());
    }

    private Expr secretFilter() {
        return filter(part -> part.secret() && limits.allow(part));
    }

    private ServerColumns newColumns() {
        return new ServerColumns(exprs, catalog, query.bounds(), secretFilter().secret(), maxGroups);
    }

    private QueryPlan plan() {
        Grouping grouping = query.grouping();
        try {
            limits.require(query.filter());
            terms.forEach(limits::require);
            ServerColumns server = newColumns();
            ClientOperator rows =
                    grouping == null ? values(server) : results(new GroupPlanner(exprs, server, grouping).plan());
            return assemble(server, grouping != null, rows, null);
        } catch (BeyondServer obstacle) {
            if (catalog.underPublicKey()
                    || (grouping != null && grouping.aggregates().size() > MAX_CLIENT_AGGREGATES)) {
                throw obstacle.refusal();
            }
            ServerColumns server = newColumns();
            return assemble(server, false, fromColumns(server), obstacle.getMessage());
        }
    }

    /** The server computes each row's results. */
    private ClientOperator values(ServerColumns server) {
        List<Expr> row = new ArrayList<>(List.of(server.passed()));
        for (Result result : results) {
            Typed value = result.value().with(server.value(result.value().expr(), result.at()));
            Expr variable = value.variable();
            row.add(decimals.whole(
                    variable == null ? value : value.over(value.constant(), server.value(variable, result.at()))));
        }
        return received(server, row);
    }

    /** The server sends the columns that the key holder needs to compute all the rest. */
    private ClientOperator fromColumns(ServerColumns server) {
        Grouping grouping = query.grouping();
        Expr condition = filter(part -> !limits.allow(part));
        List<Expr> wanted = new ArrayList<>(List.of(condition));
        if (grouping == null) {
            results.forEach(result -> wanted.add(decimals.whole(result.value())));
        } else {
            terms.forEach(term -> wanted.add(term.value()));
        }
        // The filter's inputs were made first, and so win: the others are narrowed to the rows that pass it.
        Map<Integer, Integer> places = new LinkedHashMap<>();
        List<Expr> row = new ArrayList<>(List.of(server.passed()));
        for (Expr node : Expr.inOrder(wanted)) {
            if (node.op() == Op.INPUT && places.putIfAbsent(node.input(), places.size()) == null) {
                row.add(server.value(node, query.filter().at()));
            }
        }
        ClientOperator rows = new ClientOperator.Compute(received(server, row), Formula.of(wanted, places::get));
        if (grouping == null) {
            return rows;
        }
        List<ClientOperator.Fold> folds =
                grouping.aggregates().stream().map(Aggregate::fold).toList();
        return results(new ClientOperator.Group(rows, grouping.keys().size(), folds));
    }

    private static ClientOperator received(ServerColumns server, List<Expr> row) {
        return new ClientOperator.Compute(
                new ClientOperator.Receive(server.columns().size()), Formula.of(row));
    }

    /** From groups to the results of those that pass HAVING. */
    private ClientOperator results(ClientOperator groups) {
        List<Expr> row = new ArrayList<>(List.of(query.having()));
        results.forEach(result -> row.add(decimals.whole(result.value())));
        return new ClientOperator.Compute(groups, Formula.of(row));
    }

    private QueryPlan assemble(
            ServerColumns server, boolean aggregates, ClientOperator rows, @Nullable String obstacle) {
        List<ClientOperator.Order> orders = select.orderBy().stream()
                .map(sort -> new ClientOperator.Order(sort.descending(), sort.nullsFirst()))
                .toList();
        Relation source = new Relation.TableScan(catalog, 0);
        source = new Relation.Filter(source, filter(part -> !part.secret() && limits.allow(part)));
        source = new Relation.Filter(source, secretFilter());
        boolean firstRowsDo =
                query.grouping() == null && !query.filter().value().secret() && !select.distinct() && orders.isEmpty();
        if (firstRowsDo && select.limit() < Long.MAX_VALUE) {
            source = new Relation.Limit(source, select.offset() + select.limit());
        }
        int firstId = catalog.schema().storedSize();
        ClientOperator root = ClientOperator.ending(rows, select.distinct(), orders, select.offset(), select.limit());
        return new QueryPlan(
                aggregates
                        ? new Relation.Aggregate(source, firstId, server.columns())
                        : new Relation.Project(source, firstId, server.columns()),
                new PartPlan(server.domains(), root, List.of()),
                obstacle);
    }
}
