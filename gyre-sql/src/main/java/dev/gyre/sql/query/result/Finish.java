package dev.gyre.sql.query.result;

import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Reducer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to get from the server's rows to the answer. It is stored in the result file, so decryption
 * needs neither the table nor a planner.
 *
 * <p>A <em>candidate</em> is a condition, then the answer's fields, then the sort keys; it counts
 * if its condition is true.
 *
 * @param columns how many columns the server's rows have
 * @param domains for those of them that hold codes, the text that the codes stand for
 * @param scan from a server's row to a candidate; with a grouping, to a condition, the group's keys
 *     and one value for each fold
 * @param limit {@code Long.MAX_VALUE} if there is none
 */
public record Finish(
        int columns,
        Map<Integer, TextDomain> domains,
        Formula scan,
        @Nullable Grouping grouping,
        List<Field> fields,
        boolean distinct,
        List<Order> order,
        long offset,
        long limit) {

    /**
     * Merges the server's groups that have equal keys, as those of different files may.
     *
     * @param keys with none, there is exactly one group, even of no rows
     * @param select from a group's keys and folded values to a candidate
     */
    public record Grouping(int keys, List<Fold> folds, Formula select) {}

    /** A reduction of the values that are not NULL. It is NULL if there are none. */
    public record Fold(Reducer reducer, Over over) {}

    /** What a fold reduces. Result files hold these names. */
    public enum Over {
        ALL_VALUES,
        DISTINCT_VALUES,
        ONE_FOR_EACH_DISTINCT_VALUE
    }

    public record Order(boolean descending, boolean nullsFirst) {}

    /** The table's columns whose dictionaries decryption needs, in order. */
    public List<Integer> dictionaries() {
        return domains.values().stream()
                .flatMap(domain -> domain.parts().stream())
                .map(TextDomain.Part::column)
                .distinct()
                .sorted()
                .toList();
    }
}
