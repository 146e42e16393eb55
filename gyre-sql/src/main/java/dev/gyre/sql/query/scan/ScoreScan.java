package dev.gyre.sql.query.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.spi.Scans;
import dev.gyre.spi.scan.CompiledScan;
import dev.gyre.spi.scan.FieldLayout;
import dev.gyre.spi.scan.RowCondition;
import dev.gyre.spi.scan.RowMeasure;
import dev.gyre.spi.scan.ScanCompiler;
import dev.gyre.spi.scan.ScanRequest;
import dev.gyre.spi.scan.Unscannable;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.ScannedValues;
import dev.gyre.sql.query.method.SplitRows;
import dev.gyre.sql.query.method.SplitShape;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.tfhe.scan.FieldColumn;
import dev.gyre.tfhe.scan.FieldKernels;
import dev.gyre.tfhe.scan.Total;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Scans a model's score. Each row's score gets a field of a total, which bootstraps turn into blocks: the totals never
 * leave the server.
 */
public final class ScoreScan implements ScannedValues {
    /** The compiler recurses through a chain of choices. */
    private static final int MAX_CHOICES = 1 << 9;

    private final Expr value;
    private final QueryContext context;
    private final BigInteger offset;
    private final CompiledScan scan;
    private final FieldLayout.BitField field;
    private final ScanInputs inputs;
    private final int planes;

    private ScoreScan(Expr value, QueryPlan plan, QueryContext context) {
        if (Expr.inOrder(List.of(value)).stream()
                        .filter(node -> node.op() == Op.IF)
                        .count()
                > MAX_CHOICES) {
            throw new Unscannable("it has more than " + MAX_CHOICES + " choices");
        }
        this.value = value;
        this.context = context;
        ScanLowering lowering = new ScanLowering(new TextTests(List.of()), plan.table());
        // No filter is applied here, and a row that fails one must not spill into its neighbour's field.
        lowering.allowAnyBits();
        RowMeasure measure = onTop(RowMeasure.ZERO, value, lowering);
        this.offset = measure.min().min(BigInteger.ZERO);
        this.scan = ScanCompiler.compile(new ScanRequest(
                RowCondition.TRUE,
                List.of(),
                List.of(new ScanRequest.Sum(measure.plus(RowMeasure.of(offset.negate())), List.of())),
                Math.multiplyExact(context.rows(), ClearJoin.repeats(plan.joins())),
                // No plan has more of these scans than it has nodes.
                Math.multiplyExact(
                        context.scans(), Expr.inOrder(plan.expressions()).size()),
                N,
                true,
                context.publicKey(),
                true,
                ScanInputs.joins(plan)));
        this.field = scan.layout().fields().getFirst();
        this.inputs = new ScanInputs(scan, lowering.clearColumns(), plan, context);
        this.planes = ScanInputs.storedPlanes(List.of(value), plan, context);
    }

    /**
     * Scans for the encrypted scores that a plan reads. A sum that is too long or too noisy for one scan is halved, and
     * what no scan can compute is left out.
     */
    public static List<ScannedValues> of(QueryPlan plan, QueryContext context) {
        List<ScannedValues> scans = new ArrayList<>();
        for (Expr node : Expr.inOrder(plan.expressions())) {
            if (node.op() == Op.SCORE
                    && Expr.inOrder(List.of(node)).stream().noneMatch(part -> part.text() && part.secret())) {
                add(node.operand(0), plan, context, scans);
            }
        }
        return scans;
    }

    private static void add(Expr value, QueryPlan plan, QueryContext context, List<ScannedValues> scans) {
        if (!value.secret() || value.nullable() || scans.stream().anyMatch(scan -> scan.value() == value)) {
            return;
        }
        try {
            scans.add(new ScoreScan(value, plan, context));
        } catch (Unscannable _) {
            if (value.op() == Op.ADD) {
                value.operands().forEach(half -> add(half, plan, context, scans));
            }
        }
    }

    /**
     * A sum plus a value. Each tree chooses between the sum so far plus each of its leaves. The trees' noises then add
     * as independent ones do along one path, where the bound on a sum of separate trees must add them in step.
     */
    private static RowMeasure onTop(RowMeasure sum, Expr value, ScanLowering lowering) {
        if (value.secret() && value.op() == Op.ADD) {
            return onTop(onTop(sum, value.operand(0), lowering), value.operand(1), lowering);
        }
        if (value.secret() && value.op() == Op.IF) {
            return RowMeasure.choose(
                    lowering.is(value.operand(0), true),
                    onTop(sum, value.operand(1), lowering),
                    onTop(sum, value.operand(2), lowering));
        }
        return sum.plus(lowering.measure(value, null));
    }

    @Override
    public Expr value() {
        return value;
    }

    @Override
    public IntType type() {
        return IntType.unsigned(field.width());
    }

    @Override
    public BigInteger offset() {
        return offset;
    }

    @Override
    public int planes() {
        return planes;
    }

    @Override
    public QueryCost cost(SplitShape shape, int rows, Engine engine) {
        return inputs.cost(shape, place(0, 0, rows), scan.rowsInTotal(), engine)
                .plus(new QueryCost(rows * FieldKernels.bootstraps(field.width()), field.width() + 1L, 0, 0, 0, 0));
    }

    private Placement place(int partition, int from, int rows) {
        int each = scan.rowsInTotal(), slots = Math.ceilDiv(rows, each);
        return new Placement(
                IntStream.range(0, slots)
                        .mapToObj(slot -> new Placement.Stretch(
                                partition, from + slot * each, from + Math.min(rows, (slot + 1) * each), slot, 0))
                        .toList(),
                slots);
    }

    @Override
    public Loaded read(SplitRows split) throws IOException {
        SplitPlanes stored = new SplitPlanes(split, inputs, context.constants());
        return (partition, from, rows, session) -> {
            Placement placement = place(partition, from, rows);
            int span = scan.layout().span(), each = scan.rowsInTotal();
            List<Total> totals = Scans.run(
                    session.engine(),
                    stored.underPublicKey() ? scan.program() : scan.programForOwnersFile(),
                    stored.placed(placement, span, true),
                    placement.slots(),
                    session.scanProgress(
                            cost(split.shape(), rows, session.engine()).transforms()));
            List<FieldColumn.Place> places = IntStream.range(0, rows)
                    .mapToObj(row -> new FieldColumn.Place(totals.get(row / each), row % each * span + field.offset()))
                    .toList();
            return Scans.fields(
                            session.engine(),
                            List.of(new FieldColumn(field.width(), places)),
                            session.bootstrapProgress())
                    .getFirst();
        };
    }
}
