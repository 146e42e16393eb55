package dev.gyre.sql.query.client;

import dev.gyre.sql.query.expr.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One partition of a {@link WindowPass}, with each row's peers and frame. */
final class WindowPartition {
    private final WindowPass window;
    private final List<List<@Nullable Object>> rows;
    private final int sortKey;

    /** For each row, the number of its run of peers; and for each run, and one more, its first row. */
    private final int[] run;

    private final List<Integer> firsts = new ArrayList<>();

    /** Each row's frame, without its end. */
    private final int[] starts;

    private final int[] ends;

    /** @param sortKey the place in a row of the first */
    WindowPartition(WindowPass window, List<List<@Nullable Object>> rows, int sortKey) {
        this.window = window;
        this.rows = rows;
        this.sortKey = sortKey;
        int size = rows.size();
        run = new int[size];
        Comparator<List<@Nullable Object>> order = Sorter.by(sortKey, window.orders());
        for (int i = 0; i < size; i++) {
            if (i == 0 || order.compare(rows.get(i - 1), rows.get(i)) != 0) {
                firsts.add(i);
            }
            run[i] = firsts.size() - 1;
        }
        firsts.add(size);
        starts = edges(window.frame().start(), 0);
        ends = edges(window.frame().end(), 1);
    }

    /** For each row, the first row that lies at least (0) or more than (1) this far after it. */
    private int[] edges(@Nullable BigInteger distance, int past) {
        int[] edges = new int[rows.size()];
        for (int i = 0, edge = 0; i < edges.length; i++) {
            while (distance != null && edge < edges.length && compare(edge, i, distance) < past) {
                edge++;
            }
            edges[i] = distance == null ? past * edges.length : edge;
        }
        return edges;
    }

    /** The sign of how far one row is beyond a distance from the current one. A NULL key is infinitely far from all others. */
    private int compare(int other, int current, BigInteger distance) {
        if (window.frame().unit() != WindowPass.Unit.RANGE) {
            int apart = window.frame().unit() == WindowPass.Unit.ROWS ? other - current : run[other] - run[current];
            return BigInteger.valueOf(apart).compareTo(distance);
        }
        Object a = rows.get(other).get(sortKey), b = rows.get(current).get(sortKey);
        if (a == null || b == null) {
            return Integer.compare(run[other], run[current]);
        }
        BigInteger apart = Values.number(a).subtract(Values.number(b));
        return (window.orders().getFirst().descending() ? apart.negate() : apart).compareTo(distance);
    }

    /** Appends a call's value to every row. */
    void add(WindowPass.Call call) {
        if (call.measure() == WindowPass.Measure.FOLD) {
            fold(call);
            return;
        }
        for (int i = 0; i < rows.size(); i++) {
            rows.get(i)
                    .add(
                            switch (call.measure()) {
                                case ROW_NUMBER -> BigInteger.valueOf(i + 1L);
                                case RANK -> BigInteger.valueOf(firsts.get(run[i]) + 1L);
                                case DENSE_RANK -> BigInteger.valueOf(run[i] + 1L);
                                case LAST_PEER -> BigInteger.valueOf(firsts.get(run[i] + 1));
                                case PARTITION_ROWS -> BigInteger.valueOf(rows.size());
                                default -> elsewhere(call, i);
                            });
        }
    }

    private @Nullable Object elsewhere(WindowPass.Call call, int current) {
        if (!(rows.get(current).get(call.first() + 1) instanceof BigInteger number)
                || number.bitLength() >= Integer.SIZE) {
            return null;
        }
        boolean shifted = call.measure() == WindowPass.Measure.SHIFTED;
        long n = number.longValue();
        long place = shifted ? current + n : n < 0 ? ends[current] + n : starts[current] + n - 1;
        boolean inside =
                shifted ? place >= 0 && place < rows.size() : place >= starts[current] && place < ends[current];
        return inside ? rows.get((int) place).get(call.first()) : null;
    }

    /** A frame that only grows keeps its accumulator. So one that has no end is gone through backwards. */
    private void fold(WindowPass.Call call) {
        boolean backwards = window.frame().end() == null;
        Accumulator accumulator = new Accumulator(call.fold());
        Object result = accumulator.result();
        int from = 0, to = 0;
        for (int step = 0; step < rows.size(); step++) {
            int i = backwards ? rows.size() - 1 - step : step;
            int start = starts[i], end = Math.max(start, ends[i]);
            if (start != from || end != to) {
                if (start > from || end < to || start > to || end < from) {
                    accumulator = new Accumulator(call.fold());
                    from = start;
                    to = start;
                }
                while (from > start) {
                    accumulator.add(rows.get(--from).get(call.first()));
                }
                while (to < end) {
                    accumulator.add(rows.get(to++).get(call.first()));
                }
                result = accumulator.result();
            }
            rows.get(i).add(result);
        }
    }
}
