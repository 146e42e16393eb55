package dev.gyre.server.pg.catalog;

import dev.gyre.server.pg.catalog.PgRelation.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A join, by nested loops.
 *
 * @param lateral whether the right side reads the left one's row, as a function in {@code FROM} may
 * @param using the columns that must be equal, besides the condition
 */
record PgJoin(
        Function<PgRow, PgRelation> left,
        Function<PgRow, PgRelation> right,
        boolean lateral,
        boolean outer,
        PgExpression on,
        List<String> using)
        implements Function<PgRow, PgRelation> {
    @Override
    public PgRelation apply(PgRow around) {
        // The right side comes first: clients list many tables with commas, and then one that is empty here.
        PgRelation fixed = lateral ? null : right.apply(around);
        if (fixed != null && fixed.rows().isEmpty() && !outer) {
            return fixed;
        }
        PgRelation first = left.apply(around);
        List<Field> fields = first.fields();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (List<@Nullable Object> values : first.rows()) {
            PgRow row = around.inner(first.fields(), values, List.of());
            PgRelation second = fixed != null ? fixed : right.apply(row);
            if (fields.size() == first.fields().size()) {
                fields = concat(first.fields(), second.fields());
            }
            int before = rows.size();
            for (List<@Nullable Object> others : second.rows()) {
                PgRow both = row.inner(second.fields(), others, List.of());
                if (on.holds(both)
                        && using.stream()
                                .allMatch(name -> PgValues.isTrue(
                                        PgValues.operate("=", row.get(null, name), both.get(null, name))))) {
                    rows.add(concat(values, others));
                }
            }
            if (outer && rows.size() == before) {
                rows.add(concat(
                        values,
                        Arrays.asList(new @Nullable Object[second.fields().size()])));
            }
            PgRelation.requireSmall(rows.size());
        }
        return new PgRelation(fields, rows);
    }

    static <T extends @Nullable Object> List<T> concat(List<T> first, List<T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }
}
