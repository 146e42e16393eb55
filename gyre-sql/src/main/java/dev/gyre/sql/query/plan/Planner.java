package dev.gyre.sql.query.plan;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.result.Field;
import dev.gyre.sql.query.result.Finish;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SQL text to a {@link Plan}, clause by clause. */
public final class Planner {
    private final Exprs exprs = new Exprs();
    private final Select select;
    private final List<Expr> conjuncts = new ArrayList<>();
    private final RowScope rows;
    private final Layout layout;
    private final List<Field> fields = new ArrayList<>();

    /** The answer's columns, then the sort keys. */
    private final List<Syntax> wanted = new ArrayList<>();

    private Planner(Select select, Catalog catalog) {
        this.select = select;
        Expr filter =
                new Binder(exprs, new RowScope(exprs, catalog, Map.of(), "WHERE")).condition(select.where(), "WHERE");
        split(filter);
        rows = new RowScope(exprs, catalog, Bounds.of(filter), "SELECT");
        layout = new Layout(exprs, catalog, filter.secret());
        select.items().forEach(item -> wanted.add(item.value()));
        select.orderBy().forEach(sort -> wanted.add(itemOrItself(sort.value(), "ORDER BY", true)));
    }

    public static Plan plan(String sql, Catalog catalog) {
        return new Planner(Parser.parse(sql, catalog.names(), catalog.schema().names()), catalog).plan();
    }

    private Plan plan() {
        boolean aggregates = !select.groupBy().isEmpty()
                || select.having() != null
                || wanted.stream().anyMatch(value -> value.contains(Syntax.Aggregate.class::isInstance));
        Finish finish = aggregates ? groups() : rowByRow();
        return new Plan(filter(false), filter(true), layout.columns(), finish);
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

    private Finish rowByRow() {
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
        return finish(scan, null);
    }

    private Finish groups() {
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
        List<Finish.Fold> folds =
                scope.aggregates().stream().map(GroupScope.Aggregate::fold).toList();
        return finish(scan, new Finish.Grouping(keys.size(), folds, Formula.of(candidate)));
    }

    private List<Expr> bindItems(Binder binder) {
        List<Expr> values = new ArrayList<>();
        for (Select.Item item : select.items()) {
            Typed value = binder.bind(item.value());
            fields.add(new Field(item.name(), value.kind(), value.scale()));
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

    private Finish finish(List<Expr> scan, Finish.@Nullable Grouping grouping) {
        List<Finish.Order> order = select.orderBy().stream()
                .map(sort -> new Finish.Order(sort.descending(), sort.nullsFirst()))
                .toList();
        return new Finish(
                layout.columns().size(),
                layout.domains(),
                Formula.of(scan),
                grouping,
                List.copyOf(fields),
                select.distinct(),
                order,
                select.offset(),
                select.limit());
    }
}
