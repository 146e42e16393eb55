package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.plan.BoundSelect.Result;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** A statement to its meaning, clause by clause. */
final class SelectBinder {
    private static final int MAX_ITEMS = 65_536;

    private final Exprs exprs;
    private final Select select;
    private final TableNames names;

    /** The answer's columns, with {@code *} spelled out. Each has its name as its alias. */
    private final List<Select.Item> items = new ArrayList<>();

    /** For each name in the answer, the place of its first column, or -1 if columns of that name differ. */
    private final Map<String, Integer> aliases = new HashMap<>();

    private final List<Result> results = new ArrayList<>();

    SelectBinder(Exprs exprs, Select select, Catalog catalog) {
        this.exprs = exprs;
        this.select = select;
        this.names = new TableNames(select, catalog);
        for (Select.Item item : select.items()) {
            if (item.value() instanceof Syntax.Star star) {
                catalog.schema()
                        .names()
                        .forEach(name -> add(new Syntax.Name(null, name, false, star.at()), name, name));
            } else {
                String plain = item.value() instanceof Syntax.Name name && names.isColumn(name)
                        ? catalog.schema().column(names.column(name)).name()
                        : item.text();
                add(item.value(), item.text(), Objects.requireNonNullElse(item.alias(), plain));
            }
        }
    }

    private void add(Syntax value, String text, String name) {
        if (items.size() == MAX_ITEMS) {
            throw value.at()
                    .error(ErrorCode.LIMIT_EXCEEDED, "the answer has more than " + MAX_ITEMS + " columns, the limit");
        }
        items.add(new Select.Item(value, text, name));
        aliases.merge(
                Names.fold(name),
                items.size() - 1,
                (first, _) -> first >= 0 && names.shape(items.get(first).value()) == names.shape(value) ? first : -1);
    }

    BoundSelect bind() {
        Syntax where = select.where();
        Expr filter = new Binder(exprs, new RowScope(exprs, names, Map.of(), "WHERE")).condition(where, "WHERE");
        RowScope rows = new RowScope(exprs, names, Bounds.of(filter), "SELECT");

        boolean grouped = !select.groupBy().isEmpty()
                || select.having() != null
                || items.stream().anyMatch(item -> item.value().contains(Functions::isAggregate))
                || select.orderBy().stream().anyMatch(sort -> sort.value().contains(Functions::isAggregate));
        GroupScope groups = new GroupScope(rows);
        for (Select.Item key : select.groupBy()) {
            OptionalInt item = item(key.value(), "GROUP BY", names::isColumn);
            groups.addKey(item.isPresent() ? items.get(item.getAsInt()) : key);
        }
        Binder.Scope scope = grouped ? groups : rows;

        List<AnswerColumn> answer = new ArrayList<>();
        for (Select.Item item : items) {
            Typed value = new Binder(exprs, scope).bind(item.value());
            results.add(new Result(value, item.value().at()));
            answer.add(new AnswerColumn(Objects.requireNonNull(item.alias()), value.type(), value.scale()));
        }
        // Inside HAVING and a sort key, a name that has no other meaning there may be an alias.
        Predicate<Syntax.Name> taken = grouped ? groups::isKey : names::isColumn;
        Binder later = new Binder(exprs, syntax -> {
            OptionalInt item = syntax instanceof Syntax.Name name ? alias(name, taken) : OptionalInt.empty();
            return item.isPresent() ? results.get(item.getAsInt()).value() : scope.resolve(syntax);
        });
        Expr having = later.condition(select.having(), "HAVING");
        select.orderBy().forEach(sort -> results.add(sortKey(sort.value(), later)));
        return new BoundSelect(
                new BoundSelect.Term(
                        filter, "WHERE", where == null ? select.from().at() : where.at()),
                rows.bounds(),
                grouped ? groups.grouping() : null,
                having,
                List.copyOf(results),
                answer);
    }

    private Result sortKey(Syntax sort, Binder binder) {
        OptionalInt item = item(sort, "ORDER BY", _ -> false);
        if (item.isPresent()) {
            return results.get(item.getAsInt());
        }
        Typed value = binder.bind(sort);
        if (select.distinct()
                && results.stream().noneMatch(result -> result.value().equals(value))) {
            throw sort.at().error(ErrorCode.GROUPING_ERROR, "with DISTINCT, ORDER BY can only use what SELECT lists");
        }
        return new Result(value, sort.at());
    }

    /** The item of {@code SELECT} that a key names by its position or alias. Any other constant would do nothing, unnoticed. */
    private OptionalInt item(Syntax key, String clause, Predicate<Syntax.Name> taken) {
        if (key instanceof Syntax.Literal literal
                && literal.value() instanceof Cell.Int(BigInteger place)
                && Range.of(1, items.size()).contains(place)) {
            return OptionalInt.of(place.intValueExact() - 1);
        }
        if (!key.contains(part -> part instanceof Syntax.Name || Functions.isAggregate(part))) {
            throw key.at()
                    .error(
                            ErrorCode.UNDEFINED_COLUMN,
                            "this constant in " + clause + " names no column; write a name, or a position from 1 to "
                                    + items.size());
        }
        return key instanceof Syntax.Name name ? alias(name, taken) : OptionalInt.empty();
    }

    private OptionalInt alias(Syntax.Name name, Predicate<Syntax.Name> taken) {
        Integer place = name.table() != null || taken.test(name) ? null : aliases.get(Names.fold(name.name()));
        if (place != null && place < 0) {
            throw ambiguous(name);
        }
        return place == null ? OptionalInt.empty() : OptionalInt.of(place);
    }

    private static GyreException ambiguous(Syntax.Name name) {
        return name.at()
                .error(
                        ErrorCode.AMBIGUOUS_NAME,
                        "SELECT has different columns named " + Syntax.Name.spell(name.name()) + "; rename one");
    }
}
