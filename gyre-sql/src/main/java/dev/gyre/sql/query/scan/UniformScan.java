package dev.gyre.sql.query.scan;

import dev.gyre.Engine;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.method.SplitRows;
import dev.gyre.sql.query.method.SplitShape;
import dev.gyre.sql.query.method.Task;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.FieldMap;
import dev.gyre.sql.query.result.TotalFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two scans of one plan. One reads its {@linkplain QueryPlan#uniformColumns uniform} columns from the first row of each partition, whether
 * or not that passes the encrypted filter. The other computes the rest from all rows, and so need not read those partners at all.
 */
final class UniformScan implements Method<UniformScan.Read> {
    /** About what a key takes in the result. */
    private static final long KEY_BYTES = 8;

    record Read(SplitPlanes firstRows, @Nullable SplitPlanes allRows) {}

    private final QueryPlan plan;
    private final List<Integer> uniform;
    private final ScanMethod firsts;
    private final @Nullable ScanMethod others;

    /** @param others null if the plan has no other secret columns */
    UniformScan(QueryPlan plan, QueryContext context, @Nullable ScanMethod others) {
        this.plan = plan;
        this.uniform = columns(plan, context);
        this.others = others;
        QueryPlan rows = plan.rowsOf(uniform);
        QueryContext sparse = context.with((_, join, _) -> context.spread().leaves(plan, join, true));
        this.firsts = new ScanMethod(rows, sparse, new ScanPlan(rows, sparse, null), plan.secretGroups());
    }

    /** The columns of a plan that are read so. None are if the result must be blocks, which hold nothing of rows that fail. */
    static List<Integer> columns(QueryPlan plan, QueryContext context) {
        return context.blocksOnly() ? List.of() : plan.uniformColumns();
    }

    @Override
    public List<Integer> columns() {
        return Stream.concat(uniform.stream(), Stream.ofNullable(others).flatMap(scan -> scan.columns().stream()))
                .sorted()
                .toList();
    }

    @Override
    public boolean givesBlocks() {
        return false;
    }

    @Override
    public long splitRows() {
        return Objects.requireNonNullElse(others, firsts).splitRows();
    }

    @Override
    public long rowBytes() {
        return firsts.rowBytes() + (others == null ? 0 : others.rowBytes());
    }

    @Override
    public List<Task<Read>> tasks(SplitShape shape, Engine engine) {
        List<Task<Read>> tasks = new ArrayList<>();
        int partitions = shape.partitions().size();
        long keys = plan.columns().stream()
                .filter(column -> !(column instanceof QueryPlan.Measure))
                .count();
        for (Task<SplitPlanes> task :
                firsts.tasks(new SplitShape(shape.file(), shape.groupRows(), List.of(partitions)), engine)) {
            // Its batches name their groups again.
            long bytes = tasks.isEmpty() ? KEY_BYTES * keys * partitions * plan.secretGroups() : 0;
            tasks.add(new Task<>(
                    task.cost().plus(new QueryCost(0, 0, 0, 0, 0, bytes)),
                    List.of(),
                    (read, session) -> task.compute().apply(read.firstRows(), session).stream()
                            .map(this::asGroups)
                            .toList()));
        }
        for (Task<SplitPlanes> task : others == null ? List.<Task<SplitPlanes>>of() : others.tasks(shape, engine)) {
            tasks.add(new Task<>(
                    task.cost(),
                    List.of(),
                    (read, session) -> task.compute().apply(Objects.requireNonNull(read.allRows()), session)));
        }
        return tasks;
    }

    /** Gives each row's values to all the groups of its partition. */
    private Partial asGroups(Partial values) {
        RowSet rows = values.rows().getFirst();
        Map<Integer, Batch.Vector> columns = new HashMap<>();
        values.columns().forEach((column, vector) -> {
            TotalFields fields = (TotalFields) vector;
            columns.put(uniform.get(column), new TotalFields(fields.places(), forEveryGroup(fields.map())));
        });
        return new Partial(
                IntStream.range(0, rows.size())
                        .mapToObj(row -> rows.slice(row, row + 1))
                        .toList(),
                columns,
                values.totals());
    }

    private FieldMap forEveryGroup(FieldMap map) {
        FieldMap.Fields one = map.fields().getFirst();
        FieldMap.Fields all = new FieldMap.Fields(
                one.width(),
                Collections.nCopies(plan.secretGroups(), one.groups().getFirst()),
                one.codes(),
                one.cells(),
                one.values());
        return new FieldMap(
                plan.secretGroups(),
                map.parts(),
                map.signed(),
                map.reducer(),
                map.otherwise(),
                map.texts(),
                map.cases(),
                List.of(all));
    }

    @Override
    public Read read(SplitRows split, Session session) throws IOException {
        SplitRows first = new SplitRows(
                split.file(), split.split(), List.of(RowSet.firsts(split.partitions())), split.codes(), split.joined());
        return new Read(firsts.read(first, session), others == null ? null : others.read(split, session));
    }

    @Override
    public List<String> explain() {
        return others == null ? List.of() : others.explain();
    }
}
