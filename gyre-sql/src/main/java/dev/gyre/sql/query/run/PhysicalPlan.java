package dev.gyre.sql.query.run;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.sql.query.bootstrap.BootstrapMethod;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.Offer;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.ColumnRole;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A plan with the methods that compute it. It is immutable, so threads may share it. */
public final class PhysicalPlan {
    /** The most blocks that all groups' encrypted aggregates may take together, which is 2 GiB. */
    private static final long MAX_GROUP_BLOCKS = 1 << 17;

    private final QueryPlan asked;
    private final QueryPlan plan;
    private final QueryContext context;
    private final @Nullable Method<?> scan;
    private final List<Method<?>> methods = new ArrayList<>();
    private final Map<Method<?>, MergeProgram> merges = new LinkedHashMap<>();

    /** Bootstraps compute the secret columns that the scan, if there is one, does not. */
    private PhysicalPlan(QueryPlan asked, QueryPlan plan, QueryContext context, @Nullable Method<?> scan) {
        this.asked = asked;
        this.plan = plan;
        this.context = context;
        this.scan = scan;
        List<Integer> rest = new ArrayList<>(secretColumns(plan));
        if (scan != null) {
            methods.add(scan);
            rest.removeAll(new HashSet<>(scan.columns()));
        }
        if (plan.aggregates()) {
            // Tracing a program that is too large would take long.
            requireRoomForBlocks(
                    plan.secretGroups(),
                    rest.stream().map(column -> Partial.type(plan, column)).toList());
        }
        // A plan that gives rows always has one method, which cuts them into batches.
        if (!rest.isEmpty() || (scan == null && !plan.aggregates())) {
            methods.add(new BootstrapMethod(plan, rest, context));
        }
        if (plan.aggregates()) {
            methods.stream()
                    .filter(Method::givesBlocks)
                    .forEach(method -> merges.put(method, new MergeProgram(plan, method.columns())));
        }
    }

    /** Refuses so many groups, if each has aggregates of these types in blocks. */
    static void requireRoomForBlocks(long groups, List<IntType> aggregates) {
        long blocks = aggregates.stream().mapToLong(IntType::blocks).sum();
        if (groups * blocks > MAX_GROUP_BLOCKS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the query makes at least " + groups + " groups, whose encrypted aggregates take " + blocks
                            + " blocks each; the limit is " + MAX_GROUP_BLOCKS
                            + " blocks in all. Group by fewer values, or ask for fewer aggregates");
        }
    }

    static PhysicalPlan byBootstraps(QueryPlan plan, QueryContext context) {
        return new PhysicalPlan(plan, plan, context, null);
    }

    static PhysicalPlan byScan(QueryPlan asked, Offer.Served offer, QueryContext context) {
        return new PhysicalPlan(asked, offer.plan(), context, offer.method());
    }

    /** The planner's plan, before a method rewrote it. */
    QueryPlan asked() {
        return asked;
    }

    /** Whether only a few of its rows leave. */
    public boolean isLookup() {
        return context.constants().maxRows() > 0;
    }

    public boolean scans() {
        return scan != null;
    }

    static List<Integer> secretColumns(QueryPlan plan) {
        return IntStream.range(0, plan.columns().size())
                .filter(column -> plan.columns().get(column) instanceof QueryPlan.Output output && output.secret())
                .boxed()
                .toList();
    }

    public QueryPlan plan() {
        return plan;
    }

    QueryContext context() {
        return context;
    }

    /** Whether what it computes is washed before it leaves. */
    public boolean washes() {
        return context().delivery().washes();
    }

    public List<Method<?>> methods() {
        return methods;
    }

    public boolean isScan(Method<?> method) {
        return method.equals(scan);
    }

    /** For each method that gives aggregates in blocks, the program that merges them. */
    Map<Method<?>, MergeProgram> merges() {
        return merges;
    }

    /** The types of the aggregates that leave as blocks. */
    List<IntType> mergedTypes() {
        return merges.keySet().stream()
                .flatMap(method -> method.columns().stream())
                .map(column -> Partial.type(plan, column))
                .toList();
    }

    /** The type of each secret column, by its place, if all leave their methods as blocks. */
    public Map<Integer, IntType> blockTypes() {
        Map<Integer, IntType> types = new LinkedHashMap<>();
        methods.forEach(method -> method.columns()
                .forEach(column -> types.put(
                        column,
                        method instanceof BootstrapMethod bootstraps
                                ? bootstraps.type(column)
                                : Partial.type(plan, column))));
        return types;
    }

    /** Whether the server must merge what different machines aggregate. The key holder adds up totals. */
    public boolean needsMerging() {
        return plan.aggregates() && !(merges.isEmpty() && givesTotals());
    }

    private boolean givesTotals() {
        return scan != null && !scan.givesBlocks();
    }

    /** How the key holder puts a group together from several batches: nothing, unless some aggregates leave as totals. */
    public List<ColumnRole> roles() {
        return plan.aggregates() && givesTotals()
                ? plan.columns().stream()
                        .map(column -> column instanceof QueryPlan.Measure measure
                                ? ColumnRole.of(measure.reducer())
                                : ColumnRole.KEY)
                        .toList()
                : List.of();
    }

    /** A split keeps to a sixteenth of the heap. No program depends on that, so machines with different heaps can share a query. */
    long splitRows() {
        long wanted = methods.stream().mapToLong(Method::splitRows).min().orElse(Batch.USUAL_ROWS);
        long rowBytes = methods.stream().mapToLong(Method::rowBytes).sum();
        return Math.min(wanted, Runtime.getRuntime().maxMemory() / 16 / Math.max(1, rowBytes))
                / ClearJoin.repeats(plan.joins());
    }

    /** The file that a split's batches name. Aggregates of different files merge only if they hold no codes. */
    int batchFile(Split split) {
        return plan.client().dictionaries().isEmpty() ? 0 : split.file();
    }
}
