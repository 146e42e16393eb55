package dev.gyre.sql.query.run;

import dev.gyre.Engine;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.method.DictionaryLookup;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.method.Task;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.table.TableFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A physical plan with its splits, and what each step costs on one engine. The limits that depend on clear columns are
 * enforced here, before any work.
 */
public final class PricedPlan {

    /** The most groups that clear and encrypted keys may make together, all of which the key holder keeps in memory. */
    private static final long MAX_GROUPS = 1 << 22;

    /** About what a clear value takes in the result. */
    private static final long CLEAR_BYTES = 8;

    private final PhysicalPlan physical;
    private final RowCounts counts;
    private final List<RowCounts.Counted> splits;

    private final long groups;
    private final long clearGroups;
    private final Map<DictionaryLookup, QueryCost> lookups = new LinkedHashMap<>();
    private final Map<Method<?>, QueryCost> methods = new LinkedHashMap<>();
    private final QueryCost delivery;
    private QueryCost merges = QueryCost.NONE;
    private long mergeRuns;

    /** @param splitRows the most rows in a split, if the methods would take more */
    PricedPlan(PhysicalPlan physical, RowCounts counts, List<TableFile> files, long splitRows, Engine engine) {
        QueryPlan plan = physical.plan();
        this.physical = physical;
        this.splits = counts.splits(Math.min(splitRows, physical.splitRows()));
        this.counts = counts;
        long keys = splits.stream()
                .flatMap(split -> IntStream.range(0, split.keys().size()).mapToObj(partition -> key(split, partition)))
                .distinct()
                .count();
        this.groups = plan.aggregates() ? keys * plan.secretGroups() : 0;
        this.clearGroups = keys;
        RowCounts.requireFewGroups(keys);
        requireRoomForGroups();
        for (Method<?> method : physical.methods()) {
            for (DictionaryLookup lookup : method.lookups()) {
                lookups.put(
                        lookup,
                        files().stream()
                                .map(file -> lookup.cost(files.get(file), engine))
                                .reduce(QueryCost.NONE, QueryCost::plus));
            }
            methods.put(method, price(method, engine));
        }
        long clearValues =
                (plan.columns().size() - PhysicalPlan.secretColumns(plan).size())
                        * (plan.aggregates() ? groups : rows());
        this.delivery = physical.context()
                .delivery()
                .cost(physical.mergedTypes(), List.of(), groups)
                .plus(new QueryCost(0, 0, 0, 0, 0, clearValues * CLEAR_BYTES));
    }

    private List<Integer> key(RowCounts.Counted split, int partition) {
        return List.of(physical.batchFile(split.split()), split.keys().get(partition));
    }

    private void requireRoomForGroups() {
        PhysicalPlan.requireRoomForBlocks(groups, physical.mergedTypes());
        if (groups > MAX_GROUPS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the query makes " + groups + " groups, and the limit is " + MAX_GROUPS
                            + "; group by fewer values");
        }
    }

    /** Goes through the tasks and the merges of a run, and adds up their costs in place of computing. */
    private QueryCost price(Method<?> method, Engine engine) {
        Merger<List<Integer>, Boolean> merger = new Merger<>((left, _) -> {
            merges = merges.plus(
                    Objects.requireNonNull(physical.merges().get(method)).cost(left.size(), engine));
            mergeRuns++;
            return left;
        });
        QueryCost cost = QueryCost.NONE;
        long tasks = 0;
        for (RowCounts.Counted split : splits) {
            for (Task<?> task : method.tasks(split.shape(), engine)) {
                cost = cost.plus(task.cost());
                task.merged().forEach(partition -> merger.add(key(split, partition), true));
                tasks++;
            }
        }
        merger.finish();
        return cost.plus(new QueryCost(0, 0, 0, 0, Pipeline.peakBytes(tasks, cost.memoryBytes(), engine), 0));
    }

    public PhysicalPlan physical() {
        return physical;
    }

    /** Those that have rows to compute on. */
    public List<Split> splits() {
        return splits.stream().map(RowCounts.Counted::split).toList();
    }

    /** The same rows in splits of at most so many, as far as row groups allow, for several machines to share. */
    public List<Split> splits(long mostRows) {
        return counts.splits(Math.min(mostRows, physical.splitRows())).stream()
                .map(RowCounts.Counted::split)
                .toList();
    }

    /** The places in the table of the files that are read. */
    public List<Integer> files() {
        return splits().stream().map(Split::file).distinct().toList();
    }

    /** The rows that pass the clear filter, and are needed. */
    public long rows() {
        return counts.rows();
    }

    /** The rows that go to the key holder one by one. Clear keys that leave fewer than two rows a group send them all. */
    public long rowsSent() {
        return !physical.plan().aggregates() || (clearGroups > 1 && 2 * clearGroups > rows()) ? rows() : 0;
    }

    /** The groups that could exist. */
    public long groups() {
        return groups;
    }

    public Map<DictionaryLookup, QueryCost> lookups() {
        return lookups;
    }

    public Map<Method<?>, QueryCost> methods() {
        return methods;
    }

    public QueryCost merges() {
        return merges;
    }

    public long mergeRuns() {
        return mergeRuns;
    }

    /** The cost of delivering merged aggregates. That of delivering rows is in their method's. */
    public QueryCost delivery() {
        return delivery;
    }

    public QueryCost total() {
        return Stream.concat(lookups.values().stream(), methods.values().stream())
                .reduce(merges.plus(delivery), QueryCost::plus);
    }
}
