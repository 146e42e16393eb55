package dev.gyre.sql.query.run;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.method.SplitShape;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How many rows of each row group pass a query's clear filter, for each clear key. Splits and costs follow from these. */
public final class RowCounts {
    /** The most groups that clear keys may make. */
    private static final int MAX_CLEAR_GROUPS = 1 << 18;

    /**
     * A split that has rows to compute on.
     *
     * @param keys for each partition, a number that stands for its clear keys
     */
    record Counted(Split split, SplitShape shape, List<Integer> keys) {}

    /** @param needed how many more rows the query wants when it comes to this group */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared, and there may be a count for every row.
    private record RowGroup(int file, int group, int rows, long needed, int[] keys, int[] counts) {}

    private final List<RowGroup> groups = new ArrayList<>();
    private long rows;

    /** Reads the clear columns that the filter and the keys use. */
    public RowCounts(QueryPlan plan, List<TableFile> files) throws IOException {
        ClearPass clear = new ClearPass(plan);
        Map<List<@Nullable Object>, Integer> keys = new HashMap<>();
        for (int index = 0; index < files.size(); index++) {
            TableFile file = files.get(index);
            for (int group = 0; group < file.groups() && rows < plan.rowsNeeded(); group++) {
                long needed = plan.rowsNeeded() - rows;
                var partitions = clear.partition(file, new Split(index, group, group + 1, needed));
                int[] ids = partitions.keySet().stream()
                        .mapToInt(key -> keys.computeIfAbsent(key, _ -> keys.size()))
                        .toArray();
                requireFewGroups(keys.size());
                int[] counts =
                        partitions.values().stream().mapToInt(RowSet::size).toArray();
                if (counts.length > 0) {
                    groups.add(new RowGroup(index, group, file.rows(group), needed, ids, counts));
                    rows += Arrays.stream(counts).sum();
                }
            }
        }
    }

    static void requireFewGroups(long clearGroups) {
        if (clearGroups > MAX_CLEAR_GROUPS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the clear keys make more than " + MAX_CLEAR_GROUPS
                            + " groups, the limit; group by fewer values, or filter first");
        }
    }

    /** The rows that pass the clear filter, and are needed. */
    public long rows() {
        return rows;
    }

    /** Joins neighbouring row groups while they stay within so many rows. One in which no row passes is left out. */
    List<Counted> splits(long mostRows) {
        List<Counted> splits = new ArrayList<>();
        for (int start = 0, end = 0; start < groups.size(); start = end) {
            RowGroup first = groups.get(start);
            List<Integer> groupRows = new ArrayList<>();
            Map<Integer, Integer> partitions = new LinkedHashMap<>();
            for (long taken = 0; end < groups.size(); end++) {
                RowGroup next = groups.get(end);
                taken += next.rows();
                boolean follows = next.file() == first.file() && next.group() == first.group() + end - start;
                if (end > start && (!follows || taken > mostRows)) {
                    break;
                }
                groupRows.add(next.rows());
                for (int i = 0; i < next.keys().length; i++) {
                    partitions.merge(next.keys()[i], next.counts()[i], Integer::sum);
                }
            }
            splits.add(new Counted(
                    new Split(first.file(), first.group(), first.group() + end - start, first.needed()),
                    new SplitShape(first.file(), groupRows, List.copyOf(partitions.values())),
                    List.copyOf(partitions.keySet())));
        }
        return splits;
    }
}
