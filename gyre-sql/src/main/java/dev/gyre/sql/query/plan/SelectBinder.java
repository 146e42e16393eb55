package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.plan.BoundSelect.Result;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One {@code SELECT} to its meaning, clause by clause. */
final class SelectBinder {
    private static final int MAX_ITEMS = 65_536;

    private final QueryBinder query;
    private final Terms terms;
    private final FromBinder from;
    private final FromBinder.Source source;
    private final Select select;
    private final TableNames names;

    /** The answer's columns, with {@code *} spelled out. Each has its name as its alias. */
    private final List<Select.Item> items = new ArrayList<>();

    /** For each name in the answer, the place of its first column, or -1 if columns of that name differ. */
    private final Map<String, Integer> aliases = new HashMap<>();

    /** The same for the {@linkplain #shortName short names} of the columns that have no alias. */
    private final Map<String, Integer> shortNames = new HashMap<>();

    private final List<Result> results = new ArrayList<>();

    SelectBinder(QueryBinder query, Select select) {
        this.query = query;
        this.terms = query.terms();
        this.select = select;
        this.from = new FromBinder(query);
        this.source = terms.nested(select.at(), () -> from.bind(select.from()));
        this.names = query.names(source.fields());
        for (Select.Item item : select.items()) {
            if (item.value() instanceof Syntax.Star star) {
                names.spell(star).forEach(name -> add(name, name.name(), name.name()));
            } else {
                String plain = item.value() instanceof Syntax.Name name && names.isColumn(name)
                        ? names.column(name).name
                        : item.text();
                add(item.value(), item.text(), Objects.requireNonNullElse(item.alias(), plain));
                String name = item.alias() == null ? shortName(item.value()) : null;
                if (name != null) {
                    note(shortNames, name);
                    terms.shortNames.put(plain, name);
                }
            }
        }
    }

    private void add(Syntax value, String text, String name) {
        if (items.size() == MAX_ITEMS) {
            throw value.at()
                    .error(ErrorCode.LIMIT_EXCEEDED, "the answer has more than " + MAX_ITEMS + " columns, the limit");
        }
        items.add(new Select.Item(value, text, name));
        note(aliases, name);
    }

    private void note(Map<String, Integer> places, String name) {
        places.merge(
                Names.fold(name),
                items.size() - 1,
                (first, _) -> first >= 0
                                && names.shape(items.get(first).value())
                                        == names.shape(items.getLast().value())
                        ? first
                        : -1);
    }

    /** What PostgreSQL calls a computed column: by its function, or by the column that is cast. */
    private static @Nullable String shortName(Syntax value) {
        return switch (value) {
            case Syntax.Cast cast ->
                cast.operand() instanceof Syntax.Name name ? name.name() : shortName(cast.operand());
            case Syntax.Windowed windowed -> windowed.call().name();
            case Syntax.Call call when call.name().matches("\\w+") -> call.name();
            default -> null;
        };
    }

    static List<ClientOperator.Order> orders(List<Select.Sort> sorts) {
        return sorts.stream()
                .map(sort -> new ClientOperator.Order(sort.descending(), sort.nullsFirst()))
                .toList();
    }

    BoundQuery bind() {
        Syntax where = select.where();
        RowScope unfiltered = new RowScope(query, names, Map.of(), "WHERE");
        BoundSelect.Term filter = new BoundSelect.Term(
                unfiltered.subqueries().condition(where, unfiltered),
                "WHERE",
                where == null ? select.at() : where.at());
        // A table's fragment must see every condition that narrows its columns, so those are the ones on that table
        // alone.
        List<BoundSelect.Term> local = terms.conjuncts(filter, false).stream()
                .filter(part -> from.scans().stream().anyMatch(scan -> terms.within(part.value(), scan)))
                .toList();
        RowScope rows = new RowScope(query, names, Bounds.of(terms.all(local)), "SELECT");

        Select.Tail tail = select.tail();
        boolean grouped = !select.groupingSets().isEmpty()
                || select.having() != null
                || Stream.of(
                                items.stream().map(Select.Item::value),
                                select.distinctOn().stream(),
                                tail.orderBy().stream().map(Select.Sort::value),
                                select.windows().values().stream().flatMap(window -> window.keys().stream()))
                        .flatMap(Function.identity())
                        .anyMatch(value -> value.contains(RowScope::isAggregate));
        GroupingSets sets = new GroupingSets(terms, select.groupingSets().size());
        GroupScope groups = new GroupScope(rows, source.mostRows(), sets);
        List<Integer> places = new ArrayList<>();
        for (Select.Item key : select.groupBy()) {
            OptionalInt item = item(key.value(), "GROUP BY", names::isColumn);
            places.add(groups.addKey(item.isPresent() ? items.get(item.getAsInt()) : key));
        }
        select.groupingSets()
                .forEach(set -> sets.add(set.stream().map(places::get).toList()));
        long mostRows = grouped
                ? BoundQuery.together(
                        source.mostRows(), Math.max(1, select.groupingSets().size()))
                : source.mostRows();

        RowScope plain = grouped
                ? new RowScope(query, names, Map.of(), new SubqueryBinder(query), groups, null, "SELECT")
                : rows;
        WindowBinder windows = new WindowBinder(plain, select.windows(), mostRows);
        RowScope scope = plain.with(windows);
        items.forEach(item -> results.add(
                new Result(scope.binder().bind(item.value()), item.value().at())));
        Predicate<Syntax.Name> taken =
                name -> names.isOuter(name) || (grouped ? groups.isKey(name) : names.isColumn(name));
        Expr having = later(plain.in("HAVING"), taken).condition(select.having(), "HAVING");
        List<Select.Sort> sorts = new ArrayList<>(tail.orderBy());
        select.distinctOn().forEach(key -> sorts.add(new Select.Sort(key, false, true)));
        for (Select.Sort sort : sorts) {
            Result key = sortKey(sort.value(), later(scope, taken));
            results.add(new Result(EnumOrder.key(terms.exprs, key.value()), key.at()));
        }

        Node node =
                rows.subqueries().over(new Node.Filter(unfiltered.subqueries().over(source.node()), filter));
        if (grouped) {
            node = plain.subqueries().over(sets.group(node, groups.grouping(), groups.ids(), select.at()));
            node = new Node.Filter(node, new BoundSelect.Term(having, "HAVING", select.at()));
        }
        node = windows.over(node);
        if (!select.distinctOn().isEmpty()) {
            List<Expr> keys = results.stream()
                    .skip(items.size())
                    .map(key -> terms.decimals.foldable(key.value()))
                    .collect(Collectors.toCollection(ArrayList::new));
            Collections.rotate(keys, select.distinctOn().size());
            node = windows.firsts(node, keys, orders(tail.orderBy()), select.at());
        }
        return BoundQuery.ended(
                terms,
                node,
                items.stream().map(item -> Objects.requireNonNull(item.alias())).toList(),
                List.copyOf(results),
                mostRows,
                new Node.Ending(select.distinct(), orders(sorts), tail.offset(), tail.limit()));
    }

    /** Inside HAVING and a sort key, a name that has no other meaning there may be an alias. */
    private Binder later(RowScope scope, Predicate<Syntax.Name> taken) {
        return new Binder(terms.exprs, syntax -> {
            OptionalInt item = syntax instanceof Syntax.Name name ? alias(name, taken) : OptionalInt.empty();
            if (item.isEmpty()) {
                return scope.resolve(syntax);
            }
            Syntax meant = items.get(item.getAsInt()).value();
            boolean misplaced = scope.windows() == null && meant.contains(Syntax.Windowed.class::isInstance);
            return misplaced
                    ? scope.binder().bind(meant)
                    : results.get(item.getAsInt()).value();
        });
    }

    private Result sortKey(Syntax sort, Binder binder) {
        OptionalInt item = item(sort, "ORDER BY", _ -> false);
        if (item.isPresent()) {
            return results.get(item.getAsInt());
        }
        if (sort instanceof Syntax.Name name && name.table() == null && names.isColumn(name)) {
            // As in PostgreSQL, the name means the column's cast in SELECT. A cast between numbers would only add ties.
            int place = shortNames.getOrDefault(Names.fold(name.name()), -1);
            if (place >= 0
                    && items.get(place).value() instanceof Syntax.Cast
                    && !Stream.of(
                                    results.get(place).value(),
                                    names.column(name).value.apply(Map.of()))
                            .allMatch(value -> value.type().isNumber() || value.type() == SqlType.BOOLEAN)) {
                return results.get(place);
            }
        }
        // Hidden constants are never equal, so these are matched as they are written.
        for (int i = 0; terms.exprs.seals() && select.distinct() && i < items.size(); i++) {
            if (names.shape(items.get(i).value()) == names.shape(sort)) {
                return results.get(i);
            }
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
        if (!key.contains(part -> part instanceof Syntax.Name
                || part instanceof Syntax.Subquery
                || part instanceof Syntax.Windowed
                || RowScope.isAggregate(part))) {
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
        if (place == null && name.table() == null && !names.isOuter(name) && !names.isColumn(name)) {
            place = shortNames.get(Names.fold(name.name()));
        }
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
