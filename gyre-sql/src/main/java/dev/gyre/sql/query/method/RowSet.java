package dev.gyre.sql.query.method;

import dev.gyre.sql.query.expr.Expr;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Rows of one split that passed the clear filter and have equal clear keys, in order. */
public final class RowSet {
    private final int[] indexes;
    private final int from;
    private final int size;
    private final int repeats;
    private final Function<Expr, IntFunction<@Nullable Object>> values;
    private final IntFunction<IntFunction<@Nullable Object>> joined;

    /**
     * @param indexes each row's place in the split, times {@code repeats}, plus which repetition of it this is
     * @param repeats the most times that joins repeat a row
     * @param values for a clear expression, its value at any of those indexes
     * @param joined the same for a column that a join adds, by its id
     */
    public RowSet(
            int[] indexes,
            int repeats,
            Function<Expr, IntFunction<@Nullable Object>> values,
            IntFunction<IntFunction<@Nullable Object>> joined) {
        this(indexes, 0, indexes.length, repeats, values, joined);
    }

    private RowSet(
            int[] indexes,
            int from,
            int size,
            int repeats,
            Function<Expr, IntFunction<@Nullable Object>> values,
            IntFunction<IntFunction<@Nullable Object>> joined) {
        this.indexes = indexes;
        this.from = from;
        this.size = size;
        this.repeats = repeats;
        this.values = values;
        this.joined = joined;
    }

    /** The first row of each of a split's partitions. */
    public static RowSet firsts(List<RowSet> partitions) {
        RowSet any = partitions.getFirst();
        return new RowSet(
                partitions.stream().mapToInt(rows -> rows.indexes[rows.from]).toArray(),
                any.repeats,
                any.values,
                any.joined);
    }

    public int size() {
        return size;
    }

    /** A row's place in the split, counted through its row groups. */
    public int index(int row) {
        return indexes[from + Objects.checkIndex(row, size)] / repeats;
    }

    /** Which of the repetitions of its stored row a row is. */
    public int repetition(int row) {
        return indexes[from + Objects.checkIndex(row, size)] % repeats;
    }

    /** Each row's partner, from the column of partners' numbers that has this id; -1 where it has none. */
    public int[] partners(int id) {
        IntFunction<@Nullable Object> value = joined.apply(id);
        int[] partners = new int[size];
        Arrays.setAll(
                partners,
                row -> value.apply(indexes[from + row]) instanceof BigInteger number ? number.intValueExact() : -1);
        return partners;
    }

    /** Rows {@code start} to {@code end}, exclusive. */
    public RowSet slice(int start, int end) {
        Objects.checkFromToIndex(start, end, size);
        return new RowSet(indexes, from + start, end - start, repeats, values, joined);
    }

    /** A clear expression's value in each row. */
    public List<@Nullable Object> values(Expr clear) {
        IntFunction<@Nullable Object> value = values.apply(clear);
        List<@Nullable Object> all = new ArrayList<>(size);
        for (int row = 0; row < size; row++) {
            all.add(value.apply(indexes[from + row]));
        }
        return all;
    }
}
