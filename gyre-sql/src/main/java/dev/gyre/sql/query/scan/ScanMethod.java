package dev.gyre.sql.query.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.spi.Scans;
import dev.gyre.spi.scan.CompiledScan;
import dev.gyre.spi.scan.Unscannable;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.Offer;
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
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.Total;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Computes a plan's secret columns by a scan, and gives them as totals, or as blocks where the result must hold those. */
public final class ScanMethod implements Method<SplitPlanes> {
    /** About how much of a table a split holds in memory. */
    private static final long SPLIT_BYTES = 64 << 20;

    private static final int MAX_SPLIT_ROWS = 1 << 19;

    /** The most totals, and rows of the result, that one task makes, unless a single slot has more. */
    private static final int TASK_TOTALS = 1 << 12;

    private static final int TASK_ROWS = 1 << 18;

    /** The blocks that a task's fields keep within, which is 256 MiB, and the most that a single place may come to. */
    private static final int TASK_BLOCKS = 1 << 14;

    private static final int MAX_BLOCKS = 1 << 17;

    private final QueryPlan plan;
    private final QueryContext context;
    private final CompiledScan scan;
    private final ScanInputs inputs;
    private final Map<Integer, FieldMap> maps = new LinkedHashMap<>();
    private final List<String> tested;
    private final int storedPlanes;
    private final int splitRows;
    private final @Nullable TotalBlocks blocks;
    private final Placement.Room room;

    /** @param groups how many rows of the result each place in a total makes */
    ScanMethod(QueryPlan plan, QueryContext context, ScanPlan lowered, int groups) {
        this.plan = plan;
        this.context = context;
        this.tested = lowered.testedColumns().stream()
                .map(column -> plan.table().column(column).name())
                .toList();
        this.storedPlanes = storedPlanes(plan, context, lowered.columns());
        this.splitRows = Math.clamp(SPLIT_BYTES / storedBytes(), Batch.USUAL_ROWS / 4, MAX_SPLIT_ROWS);
        this.scan = lowered.compile(splitRows);
        this.inputs = new ScanInputs(scan, lowered.clearColumns(), plan, context);
        lowered.columns().forEach(column -> maps.put(column, lowered.map(column, scan.layout())));
        this.blocks = context.blocksOnly() ? new TotalBlocks(plan, maps) : null;
        this.room = room(groups);
    }

    private Placement.Room room(int groups) {
        long places = TASK_ROWS / groups;
        if (blocks != null) {
            if (blocks.blocks() > MAX_BLOCKS) {
                throw new Unscannable(
                        "its totals would come to " + blocks.blocks() + " blocks, and the limit is " + MAX_BLOCKS);
            }
            places = TASK_BLOCKS / blocks.blocks();
            places = plan.aggregates()
                    ? places
                    : Math.min(places, context.delivery().batchRows(types(), List.of()));
        }
        int rows = plan.aggregates() ? scan.rowsInTotal() : Math.clamp(places, 1, scan.rowsInTotal());
        return new Placement.Room(
                rows,
                scan.layout().places(),
                Math.max(1, TASK_TOTALS / scan.program().outputs()),
                Math.clamp(plan.aggregates() ? places : places / rows, 1, Integer.MAX_VALUE));
    }

    private List<IntType> types() {
        return maps.keySet().stream().map(column -> Partial.type(plan, column)).toList();
    }

    /** The scan of as many of a plan's secret columns as one can compute, or the reason that there is none. */
    public static Offer offer(QueryPlan plan, QueryContext given) {
        QueryContext guarded = plan.table().underPublicKey() ? given.withSecretTotals() : given;
        int uniform = UniformScan.columns(plan, guarded).size();
        QueryContext context = uniform > 0 ? guarded.forTwoScans() : guarded;
        try {
            if (uniform > 0
                    && uniform
                            == plan.columns().stream()
                                    .filter(column -> column instanceof QueryPlan.Output output && output.secret())
                                    .count()) {
                return new Offer.Served(plan, new UniformScan(plan, context, null), "");
            }
            ScanPlan whole = new ScanPlan(plan, context, null);
            try {
                return served(plan, context, whole);
            } catch (Unscannable e) {
                if (!whole.countsByValue()) {
                    throw e;
                }
                return served(plan, context, new ScanPlan(plan, context, "with its MIN or MAX, " + e.getMessage()));
            }
        } catch (Unscannable e) {
            return new Offer.Refused(String.valueOf(e.getMessage()));
        }
    }

    private static Offer served(QueryPlan plan, QueryContext context, ScanPlan lowered) {
        return new Offer.Served(
                new QueryPlan(plan.server(), plan.client().testing(lowered.testedColumns()), plan.obstacle()),
                context.constants().maxRows() > 0
                        ? new LookupMethod(plan, context, lowered, storedPlanes(plan, context, lowered.columns()))
                        : withUniform(plan, context, new ScanMethod(plan, context, lowered, plan.secretGroups())),
                lowered.rest());
    }

    private static Method<?> withUniform(QueryPlan plan, QueryContext context, ScanMethod scan) {
        return UniformScan.columns(plan, context).isEmpty() ? scan : new UniformScan(plan, context, scan);
    }

    /** The planes of the encrypted columns that the filter, the keys and these columns of the plan read. */
    private static int storedPlanes(QueryPlan plan, QueryContext context, List<Integer> columns) {
        List<Expr> roots = new ArrayList<>(List.of(plan.secretFilter()));
        for (int column = 0; column < plan.columns().size(); column++) {
            if (columns.contains(column) || plan.columns().get(column) instanceof QueryPlan.SecretKey) {
                roots.add(plan.columns().get(column).value());
            }
        }
        return ScanInputs.storedPlanes(roots, plan, context);
    }

    @Override
    public List<Integer> columns() {
        return List.copyOf(maps.keySet());
    }

    @Override
    public boolean givesBlocks() {
        return blocks != null;
    }

    @Override
    public long splitRows() {
        return splitRows;
    }

    @Override
    public long rowBytes() {
        return storedBytes() + inputs.madeBytes();
    }

    private long storedBytes() {
        return Math.max(1L, storedPlanes) * Planes.WORD_BYTES * (context.publicKey() ? 2 : 1);
    }

    @Override
    public List<Task<SplitPlanes>> tasks(SplitShape shape, Engine engine) {
        List<Task<SplitPlanes>> tasks = new ArrayList<>();
        for (Placement placement : Placement.of(shape.partitions(), room)) {
            QueryCost own = inputs.cost(shape, placement, room.rows(), engine);
            long transforms = own.transforms();
            QueryCost cost = own.plus(closing(placement, engine));
            List<Integer> merged = blocks != null && plan.aggregates()
                    ? placement.stretches().stream()
                            .map(Placement.Stretch::partition)
                            .toList()
                    : List.of();
            tasks.add(new Task<>(
                    cost, merged, (split, session) -> List.of(compute(placement, transforms, split, session))));
        }
        return tasks;
    }

    /** What it takes for a task's totals to leave. */
    private QueryCost closing(Placement placement, Engine engine) {
        long places = plan.aggregates() ? placement.stretches().size() : placement.rows();
        if (blocks != null) {
            QueryCost cost = blocks.cost(places, engine);
            return plan.aggregates() ? cost : cost.plus(context.delivery().cost(types(), List.of(), places));
        }
        long bytes = (long) placement.slots() * scan.program().outputs() * Total.STORED_BYTES
                + maps.size() * (places + plan.secretGroups()) * Integer.BYTES;
        return new QueryCost(0, 0, 0, 0, 0, bytes);
    }

    @Override
    public SplitPlanes read(SplitRows split, Session session) throws IOException {
        return new SplitPlanes(split, inputs, context.constants());
    }

    private Partial compute(Placement placement, long transforms, SplitPlanes split, Session session) {
        int span = scan.layout().span();
        List<Total> totals = Scans.run(
                session.engine(),
                split.underPublicKey() ? scan.program() : scan.programForOwnersFile(),
                split.placed(placement, span, !plan.aggregates()),
                placement.slots(),
                session.scanProgress(transforms));
        List<Integer> places = new ArrayList<>();
        for (Placement.Stretch stretch : placement.stretches()) {
            for (int i = 0; i < (plan.aggregates() ? 1 : stretch.to() - stretch.from()); i++) {
                places.add(stretch.slot() * scan.layout().outputs() * N + (stretch.place() + i) * span);
            }
        }
        List<RowSet> rows = plan.aggregates()
                ? placement.stretches().stream().map(split::rows).toList()
                : List.of(split.rows(placement));
        if (blocks != null) {
            return new Partial(rows, blocks.convert(totals, places, session), List.of());
        }
        Map<Integer, Batch.Vector> columns = new HashMap<>();
        maps.forEach((column, map) -> columns.put(column, new TotalFields(places, map)));
        return new Partial(rows, columns, totals);
    }

    @Override
    public List<String> explain() {
        ScanProgram program = scan.program();
        List<String> sentences = new ArrayList<>();
        sentences.add(String.format(
                Locale.ROOT,
                "Add up at most %,d rows in each %s%s; a row takes %,d leaves%s",
                room.rows(),
                program.outputs() == 1 ? "total" : "set of " + program.outputs() + " totals",
                blocks == null ? "" : ", and turn the totals into blocks",
                program.leaves().size(),
                program.joined().isEmpty()
                        ? ""
                        : String.format(Locale.ROOT, ", and %,d of its partners'", program.joinedLeaves())));
        if (!tested.isEmpty()) {
            sentences.add("Leave the tests of " + String.join(" and ", tested)
                    + " to the key holder, who has the dictionary");
        }
        return sentences;
    }
}
