package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A join whose pairs the server finds in the clear. It adds columns to a fragment's rows: the number of a <em>partner</em>,
 * which is a row of the other table with equal keys, and then some of that row's columns. All are NULL if there is none. It may
 * add those several times, for as many partners. A row that has more partners than that is repeated.
 *
 * @param keys clear expressions of the fragment's row. With none, every row of the other table is a partner
 * @param ids of the columns that it adds
 */
public record ClearJoin(Source source, List<Expr> keys, List<Integer> ids, Partners partners) {
    /** The most times that all of a fragment's joins may repeat a row. */
    public static final int MAX_REPEATS = 256;

    /**
     * What a join reads of the other table.
     *
     * @param name for people to read
     * @param table its place among the statement's tables
     * @param search of one of its rows: whether it may be a partner, and then its keys
     * @param columns those of its stored columns that the join adds
     * @param firstOnly whether any one partner will do
     */
    public record Source(
            String name, int table, Catalog catalog, Formula search, List<Integer> columns, boolean firstOnly) {
        /** How many columns each partner adds. */
        public int width() {
            return 1 + columns.size();
        }

        /** Whether it adds an encrypted column. */
        public boolean encrypted() {
            return blocks() > 0;
        }

        long blocks() {
            return columns.stream()
                    .mapToLong(column -> catalog.column(column).blocks())
                    .sum();
        }

        /** The same join with a table as it now is. */
        public Source on(int place, Catalog now) {
            return new Source(name, place, now, search, columns, firstOnly);
        }
    }

    /**
     * The other table's rows that may be partners.
     *
     * @param rows by their keys, none of which is NULL: the columns that each adds, end to end, with NULL for encrypted ones
     * @param most the most that one key has, and at least 1
     */
    public record Partners(Map<List<@Nullable Object>, List<@Nullable Object>> rows, int most) {
        /** Those of a prepared query, until the server has read the table. */
        public static final Partners UNREAD = new Partners(Map.of(), 1);

        public static Partners of(Map<List<@Nullable Object>, List<@Nullable Object>> rows, int width) {
            return new Partners(
                    rows,
                    Math.max(
                            1, rows.values().stream().mapToInt(List::size).max().orElse(0) / width));
        }
    }

    /** The ids of the columns that hold the partners' numbers. */
    public List<Integer> partnerIds() {
        return IntStream.range(0, ids.size() / source.width())
                .mapToObj(partner -> ids.get(partner * source.width()))
                .toList();
    }

    /** The most times that it repeats a row. */
    public int repeats() {
        return Math.ceilDiv(partners.most() * source.width(), ids.size());
    }

    /** The most times that these joins together repeat a row, or any number above {@link #MAX_REPEATS}. */
    public static int repeats(List<ClearJoin> joins) {
        return (int)
                joins.stream().mapToLong(ClearJoin::repeats).reduce(1, (a, b) -> Math.min(a * b, MAX_REPEATS + 1L));
    }

    /** What the partners of a row that has these keys add to it, end to end. */
    public List<@Nullable Object> partnersOf(List<@Nullable Object> key) {
        return partners.rows().getOrDefault(key, List.of());
    }

    /** The value of the column at a place among its {@link #ids}, in one repetition of a row that has {@linkplain #partnersOf these}. */
    public @Nullable Object value(int place, int repetition, List<@Nullable Object> values) {
        int at = repetition * ids.size() + place;
        return at >= values.size() ? null : values.get(at);
    }
}
