package dev.gyre.sql.query.run;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.Plan;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that clear columns decide, at no cost in bootstraps: which rows stay, their clear keys, and clear values. */
final class ClearPass {
    /**
     * A row that passed the clear filter.
     *
     * @param index its place in its split
     */
    record Row(int index, List<@Nullable Object> values) {}

    /** The filter, the keys, and then all else that is clear. */
    private final List<Expr> wanted = new ArrayList<>();

    private final int keys;
    private final Formula formula;
    private final List<Integer> columns;

    ClearPass(Plan plan, List<Feed> feeds) {
        wanted.add(plan.clearFilter());
        plan.columns().stream().filter(Plan.ClearKey.class::isInstance).forEach(key -> wanted.add(key.value()));
        keys = wanted.size() - 1;
        for (Plan.Column column : plan.columns()) {
            if (column instanceof Plan.Output output && !output.secret()) {
                wanted.add(output.value());
            }
        }
        for (Feed feed : feeds) {
            switch (feed) {
                case Feed.Computed computed -> wanted.add(computed.value());
                case Feed.Known known -> wanted.add(known.value());
                case Feed.Stored _, Feed.Word _ -> {}
            }
        }
        formula = Formula.of(wanted);
        columns = Expr.inOrder(wanted).stream()
                .filter(node -> node.op() == Op.INPUT)
                .map(Expr::input)
                .distinct()
                .toList();
    }

    /** One of the plan's or the feeds' clear expressions, for each of some rows. */
    List<@Nullable Object> values(Expr value, List<Row> rows) {
        int place = wanted.indexOf(value);
        List<@Nullable Object> values = new ArrayList<>(rows.size());
        rows.forEach(row -> values.add(row.values().get(place)));
        return values;
    }

    /** The rows that pass, in order, by their clear keys. */
    Map<List<@Nullable Object>, List<Row>> partition(TableFile file, Split split) throws IOException {
        Map<List<@Nullable Object>, List<Row>> parts = new LinkedHashMap<>();
        int index = 0;
        long passed = 0;
        for (int group = split.firstGroup(); group < split.endGroup(); group++) {
            Map<Integer, List<Cell>> cells = new HashMap<>();
            for (int column : columns) {
                cells.put(column, ((ColumnData.Clear) file.read(group, column)).cells());
            }
            List<@Nullable Object> values = null;
            for (int i = 0; i < file.rows(group) && passed < split.limit(); i++, index++) {
                int row = i;
                if (values == null || !columns.isEmpty()) {
                    values = formula.evaluate(column ->
                            Values.of(Objects.requireNonNull(cells.get(column)).get(row)));
                }
                if (Values.isTrue(values.getFirst())) {
                    parts.computeIfAbsent(values.subList(1, 1 + keys), _ -> new ArrayList<>())
                            .add(new Row(index, values));
                    passed++;
                }
            }
        }
        return parts;
    }
}
