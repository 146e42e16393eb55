package dev.gyre.sql.query.plan;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** SQL text to a {@link QueryPlan}, clause by clause. */
public final class QueryPlanner {
    private final Exprs exprs = new Exprs();
    private final Select select;
    private final List<Expr> conjuncts = new ArrayList<>();
    private final RowScope rows;
    private final Layout layout;
    private final List<AnswerColumn> fields = new ArrayList<>();

    /** The answer's columns, then the sort keys. */
    private final List<Syntax> wanted = new ArrayList<>();

    private QueryPlanner(Select select, Catalog catalog, int maxGroups) {
        this.select = select;
        Expr filter =
                new Binder(exprs, new RowScope(exprs, catalog, Map.of(), "WHERE")).condition(select.where(), "WHERE");
        split(filter);
        rows = new RowScope(exprs, catalog, Bounds.of(filter), "SELECT");
        layout = new Layout(exprs, catalog, filter.secret(), maxGroups);
        select.items().forEach(item -> wanted.add(item.value()));
        select.orderBy().forEach(sort -> wanted.add(itemOrItself(sort.value(), "ORDER BY", true)));
    }

    public static QueryPlan plan(String sql, Catalog catalog) {
        return plan(sql, catalog, QueryPlan.MAX_SECRET_GROUPS);
    }

    /** Plans for a method that can make at most so many groups of encrypted keys. */
    public static QueryPlan plan(String sql, Catalog catalog, int maxGroups) {
        return new QueryPlanner(
                        Parser.parse(sql, catalog.names(), catalog.schema().names()), catalog, maxGroups)
                .plan();
    }

    private QueryPlan plan() {
        boolean aggregates = !select.groupBy().isEmpty()
                || select.having() != null
                || wanted.stream().anyMatch(value -> value.contains(Syntax.Aggregate.class::isInstance));
        List<ClientOperator.Order> orders = select.orderBy().stream()
                .map(sort -> new ClientOperator.Order(sort.descending(), sort.nullsFirst()))
                .toList();
        ClientOperator client = ClientOperator.ending(
                aggregates ? groups() : rowByRow(), select.distinct(), orders, select.offset(), select.limit());
        Relation source = new Relation.Filter(
                new Relation.Filter(new Relation.TableScan(rows.catalog(), 0), filter(false)), filter(true));
        if (!aggregates
                && filter(true).isTrue()
                && !select.distinct()
                && orders.isEmpty()
                && select.limit() < Long.MAX_VALUE) {
            source = new Relation.Limit(source, select.offset() + select.limit());
        }
        int firstId = rows.catalog().schema().size();
        return new QueryPlan(
                aggregates
                        ? new Relation.Aggregate(source, firstId, layout.columns())
                        : new Relation.Project(source, firstId, layout.columns()),
                new ClientPlan(layout.domains(), client, List.copyOf(fields)));
    }

    private void split(Expr filter) {
        if (filter.op() == Op.AND) {
            filter.operands().forEach(this::split);
        } else {
            conjuncts.add(filter);
        }
    }

    private Expr filter(boolean secret) {
        Stream<Expr> part = conjuncts.stream().filter(conjunct -> conjunct.secret() == secret);
        return exprs.tree(
                Op.AND,
                Stream.concat(part, Stream.of(exprs.truth(true))).distinct().toList());
    }

    /** In {@code ORDER BY} and {@code GROUP BY}, a number or an alias stands for that item of {@code SELECT}. */
    private Syntax itemOrItself(Syntax value, String clause, boolean aliasFirst) {
        List<Select.Item> items = select.items();
        if (value instanceof Syntax.Literal literal && literal.value() instanceof Cell.Int(BigInteger place)) {
            if (!Range.of(1, items.size()).contains(place)) {
                throw value.at().error(clause + " " + place + " names no column; SELECT has 1 to " + items.size());
            }
            return items.get(place.intValueExact() - 1).value();
        }
        return value instanceof Syntax.Name name && (aliasFirst || !rows.isColumn(name))
                ? GroupScope.alias(items, name).orElse(value)
                : value;
    }

    private ClientOperator rowByRow() {
        Binder items = rows.binder("SELECT");
        Binder sorts = new Binder(
                exprs,
                syntax -> syntax instanceof Syntax.Name name && !rows.isColumn(name)
                        ? items.bind(GroupScope.alias(select.items(), name).orElse(name))
                        : rows.resolve(syntax));
        List<Expr> values = bindItems(items);
        values.addAll(bindSorts(sorts, values));
        List<Expr> scan = new ArrayList<>(List.of(layout.passed()));
        for (int i = 0; i < values.size(); i++) {
            scan.add(layout.value(values.get(i), wanted.get(i).at()));
        }
        return received(scan);
    }

    private ClientOperator groups() {
        List<Expr> keys = new ArrayList<>();
        List<Expr> scan = new ArrayList<>();
        for (Syntax key : select.groupBy()) {
            keys.add(rows.binder("GROUP BY")
                    .bind(itemOrItself(key, "GROUP BY", false))
                    .expr());
            scan.add(layout.key(keys.getLast(), "GROUP BY", key.at()));
        }
        GroupScope scope = new GroupScope(rows, keys);
        Binder binder = new Binder(exprs, scope);
        List<Expr> candidate = bindItems(binder);
        scope.allowAliases(select.items());
        Expr having = binder.condition(select.having(), "HAVING");
        candidate.addAll(bindSorts(binder, candidate));
        candidate.addFirst(having);

        scan.addAll(layout.folded(scope.aggregates()));
        scan.addFirst(layout.occupied());
        List<ClientOperator.Fold> folds =
                scope.aggregates().stream().map(GroupScope.Aggregate::fold).toList();
        return new ClientOperator.Compute(
                new ClientOperator.Group(received(scan), keys.size(), folds), Formula.of(candidate));
    }

    private List<Expr> bindItems(Binder binder) {
        List<Expr> values = new ArrayList<>();
        for (Select.Item item : select.items()) {
            Typed value = binder.bind(item.value());
            fields.add(new AnswerColumn(item.name(), value.kind(), value.scale()));
            values.add(value.expr());
        }
        return values;
    }

    private List<Expr> bindSorts(Binder binder, List<Expr> items) {
        List<Expr> sorts = new ArrayList<>();
        for (Syntax sort : wanted.subList(items.size(), wanted.size())) {
            sorts.add(binder.bind(sort).expr());
            if (select.distinct() && !items.contains(sorts.getLast())) {
                throw sort.at().error("with DISTINCT, ORDER BY can only use what SELECT lists");
            }
        }
        return sorts;
    }

    private ClientOperator received(List<Expr> scan) {
        return new ClientOperator.Compute(
                new ClientOperator.Receive(layout.columns().size()), Formula.of(scan));
    }
}
