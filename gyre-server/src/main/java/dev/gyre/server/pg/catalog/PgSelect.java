package dev.gyre.server.pg.catalog;

import dev.gyre.server.pg.catalog.PgExpression.SortKey;
import dev.gyre.server.pg.catalog.PgRelation.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One {@code SELECT}, from its table to its ordered rows. */
record PgSelect(
        boolean distinct,
        List<Item> items,
        Function<PgRow, PgRelation> from,
        PgExpression where,
        boolean grouped,
        List<PgExpression> groupBy,
        PgExpression having) {
    /** What stands between two commas: an expression, or a star that makes one for each field. */
    interface Item {
        List<PgExpression> expand(List<Field> fields);
    }

    static Item star(@Nullable String table) {
        return fields -> IntStream.range(0, fields.size())
                .filter(i -> table == null || fields.get(i).table().equals(table))
                .mapToObj(i -> PgExpression.of(
                        fields.get(i).name(), row -> row.values().get(i)))
                .toList();
    }

    PgRelation run(PgRow outer, List<SortKey> order) {
        PgRelation table = from.apply(outer);
        List<PgExpression> columns = items.stream()
                .flatMap(item -> item.expand(table.fields()).stream())
                .toList();
        List<PgRow> rows = new ArrayList<>();
        for (List<@Nullable Object> values : table.rows()) {
            PgRow row = outer.inner(table.fields(), values, rows);
            if (where.holds(row)) {
                rows.add(row);
            }
        }
        List<SortKey> keys = order.stream()
                .map(key -> new SortKey(resolve(key.value(), columns), key.descending()))
                .toList();
        Stream<List<@Nullable Object>> result = (grouped ? groups(outer, table.fields(), rows, columns) : rows)
                .stream().sorted(SortKey.order(keys)).map(row -> PgExpression.values(columns, row));
        return PgRelation.of(
                "",
                columns.stream().map(PgExpression::label).toList(),
                (distinct ? result.distinct() : result).toList());
    }

    private List<PgRow> groups(PgRow outer, List<Field> fields, List<PgRow> rows, List<PgExpression> columns) {
        List<PgExpression> keys =
                groupBy.stream().map(key -> resolve(key, columns)).toList();
        Map<List<@Nullable Object>, List<PgRow>> groups = new LinkedHashMap<>();
        if (keys.isEmpty()) {
            groups.put(List.of(), new ArrayList<>());
        }
        rows.forEach(row -> groups.computeIfAbsent(PgExpression.values(keys, row), _ -> new ArrayList<>())
                .add(row));
        return groups.values().stream()
                .map(group -> outer.inner(
                        fields,
                        group.isEmpty()
                                ? Arrays.asList(new @Nullable Object[fields.size()])
                                : group.getFirst().values(),
                        group))
                .filter(having::holds)
                .toList();
    }

    /** A key may be a column's position or its alias. */
    private static PgExpression resolve(PgExpression key, List<PgExpression> columns) {
        if (key.body() instanceof PgExpression.Constant(Long position)) {
            return columns.get(Math.toIntExact(position - 1));
        }
        return columns.stream()
                .filter(column -> key.isColumn() && column.label().equals(key.label()))
                .findFirst()
                .orElse(key);
    }
}
