package dev.gyre.sql.query.syntax;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One {@code SELECT} as it was written.
 *
 * @param distinctOn the keys of {@code DISTINCT ON}, with which {@code distinct} is false
 * @param groupingSets the places in {@code groupBy} of each set's keys. A plain {@code GROUP BY} is one set
 * @param windows those that {@code WINDOW} names
 */
public record Select(
        boolean distinct,
        List<Syntax> distinctOn,
        List<Item> items,
        @Nullable From from,
        @Nullable Syntax where,
        List<Item> groupBy,
        List<List<Integer>> groupingSets,
        @Nullable Syntax having,
        Map<String, Over> windows,
        Tail tail,
        Position at)
        implements Statement {
    /** An expression with its text. */
    public record Item(Syntax value, String text, @Nullable String alias) {}

    public record Sort(Syntax value, boolean descending, boolean nullsFirst) {}

    /** The clauses that end a query. The limit is {@code Long.MAX_VALUE} if there is none. */
    public record Tail(List<Sort> orderBy, long offset, long limit) {
        static final Tail NONE = new Tail(List.of(), 0, Long.MAX_VALUE);
    }

    Select with(Tail other) {
        return new Select(distinct, distinctOn, items, from, where, groupBy, groupingSets, having, windows, other, at);
    }
}
