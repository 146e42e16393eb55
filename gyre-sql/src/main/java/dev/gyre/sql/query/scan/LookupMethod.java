package dev.gyre.sql.query.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.Engine;
import dev.gyre.spi.ScanRows;
import dev.gyre.spi.Scans;
import dev.gyre.spi.scan.CompiledScan;
import dev.gyre.spi.scan.FieldLayout;
import dev.gyre.spi.scan.RowMeasure;
import dev.gyre.spi.scan.ScanCompiler;
import dev.gyre.spi.scan.Unscannable;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.method.SplitRows;
import dev.gyre.sql.query.method.SplitShape;
import dev.gyre.sql.query.method.Task;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.FewRows;
import dev.gyre.sql.query.result.TotalFields;
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.PowerSums;
import dev.gyre.tfhe.scan.Total;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A small lookup: a scan that puts the rows side by side in totals, of which only the {@link PowerSums} leave. A task is
 * as many rows as one total's noise allows, and gives two sums for each row that there is to be room for.
 */
final class LookupMethod implements Method<SplitPlanes> {
    /** The most rows in a split, and about how much of a table it holds in memory. */
    private static final int MAX_SPLIT_ROWS = 1 << 19;

    private static final long SPLIT_BYTES = 192 << 20;

    /** The most totals that a task holds at once, which is 256 MiB. */
    private static final int TASK_TOTALS = 1 << 14;

    /**
     * The leaves that one task's sums are worth, for a table of one bit a row. It is set so that the compiler takes the
     * precision at which ten rows' sums stay under a hundredth of the table.
     */
    private static final double SUMS_COST = 1e9;

    private final QueryContext context;
    private final CompiledScan scan;
    private final ScanInputs inputs;
    private final long rowBytes;
    private final Map<Integer, Batch.Vector> columns = new LinkedHashMap<>();
    private final int splitRows, sums;

    LookupMethod(QueryPlan plan, QueryContext context, ScanPlan lowered, int storedPlanes) {
        if (context.blocksOnly()) {
            throw new Unscannable("a small lookup gives totals, and this result must be in blocks");
        }
        this.context = context;
        long clearPlanes = lowered.clearColumns().stream()
                .mapToLong(column -> column.range().bits())
                .sum();
        this.rowBytes = Math.max(1, storedPlanes + clearPlanes) * Planes.WORD_BYTES;
        this.sums = 2 * context.constants().maxRows();
        this.splitRows = Math.clamp(SPLIT_BYTES / rowBytes, Batch.USUAL_ROWS / 4, MAX_SPLIT_ROWS);
        this.scan = ScanCompiler.compile(
                lowered.request(splitRows, List.of(RowMeasure.of(FewRows.MARK))),
                SUMS_COST / Math.max(1, context.schema().bits()));
        this.inputs = new ScanInputs(scan, lowered.clearColumns(), plan, context);
        FieldLayout packed = scan.layout();
        FieldLayout.BitField mark = packed.fields().getLast();
        var layout = new FewRows.Layout(places(), packed.outputs(), packed.span(), mark.output() * N + mark.offset());
        lowered.columns()
                .forEach(column -> columns.put(
                        column, new FewRows(layout, new TotalFields(List.of(0), lowered.map(column, packed)))));
    }

    private int places() {
        return Math.min(scan.layout().places(), scan.rowsInTotal());
    }

    @Override
    public List<Integer> columns() {
        return List.copyOf(columns.keySet());
    }

    @Override
    public boolean givesBlocks() {
        return false;
    }

    @Override
    public long splitRows() {
        return splitRows;
    }

    @Override
    public long rowBytes() {
        return rowBytes;
    }

    @Override
    public List<Task<SplitPlanes>> tasks(SplitShape shape, Engine engine) {
        int rows = shape.partitions().stream().mapToInt(Integer::intValue).sum(),
                outputs = scan.layout().outputs();
        int most = Math.clamp(Math.min(Math.ceilDiv(rows, places()), TASK_TOTALS / outputs), 1, PowerSums.MAX_TOTALS);
        int sets = rows <= scan.rowsInTotal() ? most : Math.min(most, scan.rowsInTotal() / places());
        List<Task<SplitPlanes>> tasks = new ArrayList<>();
        for (Placement placement :
                Placement.of(shape.partitions(), new Placement.Room(places(), 1, sets, Integer.MAX_VALUE))) {
            QueryCost cost = inputs.cost(shape, placement, places(), engine);
            long bytes = (long) Math.min(sums, placement.slots()) * outputs * Total.SHORT_BYTES;
            tasks.add(new Task<>(
                    cost.plus(new QueryCost(0, 0, 0, 0, 0, bytes)),
                    List.of(),
                    (split, session) -> List.of(compute(placement, cost.transforms(), split, session))));
        }
        return tasks;
    }

    @Override
    public SplitPlanes read(SplitRows split, Session session) throws IOException {
        return new SplitPlanes(split, inputs, context.constants());
    }

    private Partial compute(Placement placement, long transforms, SplitPlanes split, Session session) {
        List<ScanRows> rows = split.placed(placement, scan.layout().span(), true);
        List<Total> totals =
                Scans.run(session.engine(), scan.program(), rows, placement.slots(), session.scanProgress(transforms));
        List<Total> sent = new ArrayList<>();
        for (int output = 0, outputs = scan.layout().outputs(); output < outputs; output++) {
            List<Total> own = IntStream.iterate(
                            output,
                            i -> i < totals.size(),
                            i -> i + scan.layout().outputs())
                    .mapToObj(totals::get)
                    .toList();
            sent.addAll(own.size() <= sums ? own : PowerSums.of(own, sums));
        }
        return new Partial(
                List.of(split.rows(placement)),
                columns,
                sent.stream().map(Total::shortened).toList());
    }

    @Override
    public List<String> explain() {
        return List.of(String.format(
                Locale.ROOT,
                "Shrink each stretch of at most %,d rows to %,d power sums, which hold any %,d rows; a row takes %,d leaves",
                scan.rowsInTotal(),
                sums,
                sums / 2,
                scan.program().leaves().size()));
    }
}
