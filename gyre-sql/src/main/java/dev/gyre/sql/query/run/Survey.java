package dev.gyre.sql.query.run;

import dev.gyre.GyreException;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * All the work that a query will do on a table, found from its clear columns alone. The limits
 * that depend on those columns are enforced here, before any bootstrap.
 *
 * @param splits those that have rows to compute on
 * @param partitions for each row count, how often so many rows of a split pass the clear filter with equal clear keys
 * @param merges for each row count, how often so many of a split's groups are merged with earlier ones
 * @param partials the aggregates that are left when all have been merged
 */
public record Survey(List<Split> splits, Map<Integer, Long> partitions, Map<Integer, Long> merges, long partials) {
    /** The most groups that clear keys may make. */
    public static final int MAX_CLEAR_GROUPS = 1 << 18;

    /** The most blocks that all groups' encrypted aggregates may take together, which is 2 GiB. */
    public static final long MAX_GROUP_BLOCKS = 1 << 17;

    /** A split grows until it has this many blocks to read, which is 32 MiB while they are seeded. */
    private static final long SPLIT_BLOCKS = 1 << 22;

    /**
     * Cuts a table into splits, and reads the clear columns that the query uses.
     *
     * @param splitRows row groups are joined into one split while it stays within so many rows
     */
    public static Survey of(Steps steps, List<TableFile> files, long splitRows) throws IOException {
        long most = Math.min(Math.min(splitRows, Batch.MAX_ROWS), SPLIT_BLOCKS / Math.max(1, steps.inputBlocks()));
        List<Split> splits = new ArrayList<>();
        Map<Integer, Long> partitions = new TreeMap<>();
        Map<Integer, Long> merges = new TreeMap<>();
        Set<Merger.Key> keys = new HashSet<>();
        long needed = steps.plan().rowsNeeded();
        for (int index = 0; index < files.size(); index++) {
            TableFile file = files.get(index);
            for (int group = 0; group < file.groups() && needed > 0; ) {
                Split split = new Split(index, group, endOfSplit(file, group, most), needed);
                var parts = steps.clear().partition(file, split);
                int met = 0;
                for (var part : parts.entrySet()) {
                    partitions.merge(part.getValue().size(), 1L, Long::sum);
                    needed -= part.getValue().size();
                    if (steps.plan().aggregates()
                            && !keys.add(new Merger.Key(steps.batchFile(split), new ArrayList<>(part.getKey())))) {
                        met++;
                    }
                }
                checkGroups(steps, keys.size());
                if (met > 0) {
                    merges.merge(met * steps.plan().secretGroups(), 1L, Long::sum);
                }
                if (!parts.isEmpty()) {
                    splits.add(split);
                }
                group = split.endGroup();
            }
        }
        return new Survey(splits, partitions, merges, keys.size());
    }

    private static int endOfSplit(TableFile file, int first, long most) {
        int end = first + 1;
        for (long rows = file.rows(first); end < file.groups() && rows + file.rows(end) <= most; end++) {
            rows += file.rows(end);
        }
        return end;
    }

    private static void checkGroups(Steps steps, long partials) {
        long groups = partials * steps.plan().secretGroups();
        if (partials > MAX_CLEAR_GROUPS) {
            throw new GyreException("the clear keys make more than " + MAX_CLEAR_GROUPS
                    + " groups, the limit; group by fewer values, or filter first");
        }
        if (groups * steps.rows().blocks() > MAX_GROUP_BLOCKS) {
            throw new GyreException("the query makes at least " + groups + " groups, whose encrypted aggregates take "
                    + steps.rows().blocks() + " blocks each; the limit is " + MAX_GROUP_BLOCKS
                    + " blocks in all. Group by fewer values, or ask for fewer aggregates");
        }
    }

    /** The rows that pass the clear filter, and are needed. */
    public long rows() {
        return rows(partitions);
    }

    /** The rows of all these runs. */
    static long rows(Map<Integer, Long> runs) {
        return runs.entrySet().stream()
                .mapToLong(run -> run.getKey() * run.getValue())
                .sum();
    }

    /** How many runs these are. */
    public static long count(Map<Integer, Long> runs) {
        return runs.values().stream().mapToLong(Long::longValue).sum();
    }
}
