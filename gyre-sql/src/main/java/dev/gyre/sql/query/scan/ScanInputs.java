package dev.gyre.sql.query.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.Engine;
import dev.gyre.spi.Scans;
import dev.gyre.spi.scan.ColumnBit;
import dev.gyre.spi.scan.CompiledScan;
import dev.gyre.spi.scan.ScanCompiler;
import dev.gyre.spi.scan.ScanJoins;
import dev.gyre.spi.scan.Unscannable;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.SplitShape;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.table.Column;
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.ScanProgram;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a compiled scan reads, of its own table and of joined ones, and what it costs to fill totals from that. */
final class ScanInputs {
    /** A leaf, which is the compiler's unit of cost, takes as long as so many transforms. */
    private static final double LEAF_TRANSFORMS = 5;

    /** However few rows a stripe has, the top of each tree costs as much as so many leaves. */
    private static final int TREE_TOP = 24;

    private final CompiledScan scan;
    private final List<Expr> clearColumns;
    private final List<ClearJoin> joins;
    private final int repeats, storedPlanes;
    private final long joinedPlanes;

    /** What a row's partners cost, in its own leaves. */
    private final double joinedLeaves;

    /** @param clearColumns the expressions that the server computes in the clear, by the ids of their columns */
    ScanInputs(CompiledScan scan, List<Expr> clearColumns, QueryPlan plan, QueryContext context) {
        this.scan = scan;
        this.clearColumns = clearColumns;
        joins = scan.joined().stream()
                .map(table -> encryptedJoins(plan).get(table.table()))
                .toList();
        repeats = ClearJoin.repeats(plan.joins());
        storedPlanes = planes(columns(scan.planes()).map(context.schema()::column), context.publicKey());
        long planes = 0;
        double leaves = 0;
        for (int table = 0; table < joins.size(); table++) {
            ClearJoin join = joins.get(table);
            Catalog other = join.source().catalog();
            long stripes =
                    Math.min(other.stripes(), (long) N * join.partnerIds().size());
            planes += stripes
                    * planes(columns(scan.joined().get(table).planes()).map(other::column), other.underPublicKey());
            leaves += context.spread().leaves(plan, join, false)
                    * scan.program().joined().get(table).leaves().size();
        }
        joinedPlanes = planes;
        joinedLeaves = leaves;
    }

    /** What the compiler needs to know of a plan's joins. It throws {@link Unscannable} if a scan cannot read their tables. */
    static ScanJoins joins(QueryPlan plan) {
        List<ClearJoin> joins = encryptedJoins(plan);
        Map<Integer, ScanJoins.PartnerColumn> columns = new HashMap<>();
        for (int table = 0; table < joins.size(); table++) {
            ClearJoin.Source source = joins.get(table).source();
            if (!source.catalog().evenPlanes() || source.catalog().rows() == 0) {
                throw new Unscannable("it joins " + source.name() + ", which has no rows, or has files of release 0.1,"
                        + " or has some under the client key and some under the public key");
            }
            List<Integer> ids = joins.get(table).ids();
            for (int i = 0; i < ids.size(); i++) {
                int place = i % source.width();
                if (place > 0
                        && !source.catalog()
                                .column(source.columns().get(place - 1))
                                .clear()) {
                    columns.put(
                            ids.get(i),
                            new ScanJoins.PartnerColumn(
                                    table, i / source.width(), source.columns().get(place - 1)));
                }
            }
        }
        return new ScanJoins(
                joins.stream()
                        .map(join -> new ScanJoins.Other(
                                join.partnerIds().size(),
                                join.source().catalog().underPublicKey()))
                        .toList(),
                columns,
                ClearJoin.repeats(plan.joins()),
                ownBit(plan));
    }

    /** A bit of a column that the plan reads anyway or, failing that, of the narrowest encrypted one. */
    private static @Nullable ColumnBit ownBit(QueryPlan plan) {
        Catalog table = plan.table();
        Stream<Integer> others = IntStream.range(0, table.schema().size())
                .filter(id -> !table.column(id).clear())
                .boxed()
                .sorted(Comparator.comparingInt(
                        id -> table.column(id).type().width().bits()));
        return Stream.concat(ownColumns(plan.expressions(), table), others)
                .findFirst()
                .map(id -> new ColumnBit(id, 0, false))
                .orElse(null);
    }

    private static List<ClearJoin> encryptedJoins(QueryPlan plan) {
        return plan.joins().stream().filter(join -> join.source().encrypted()).toList();
    }

    /** The planes of the table's own encrypted columns that some expressions read. */
    static int storedPlanes(List<Expr> roots, QueryPlan plan, QueryContext context) {
        return planes(ownColumns(roots, plan.table()).map(context.schema()::column), context.publicKey());
    }

    private static Stream<Integer> ownColumns(List<Expr> roots, Catalog table) {
        return Expr.inOrder(roots).stream()
                .filter(node -> node.op() == Op.INPUT
                        && node.secret()
                        && !table.joined().containsKey(node.input()))
                .map(Expr::input)
                .distinct();
    }

    private static Stream<Integer> columns(List<CompiledScan.Input> planes) {
        return planes.stream()
                .map(CompiledScan.Input::bit)
                .filter(bit -> !bit.clear())
                .map(ColumnBit::column)
                .distinct();
    }

    private static int planes(Stream<Column> columns, boolean publicKey) {
        return (publicKey ? 2 : 1)
                * columns.mapToInt(column -> column.type().width().bits() + (column.nullable() ? 1 : 0))
                        .sum();
    }

    CompiledScan scan() {
        return scan;
    }

    List<Expr> clearColumns() {
        return clearColumns;
    }

    /**
     * About what {@link SplitPlanes} makes for each repetition of a row: its clear values and their planes, and two copies of its
     * placement and of its partners' numbers.
     */
    long madeBytes() {
        return clearPlanes() * (long) Planes.WORD_BYTES
                + Integer.BYTES
                        * (clearColumns.size() + 2 * (2L + scan.program().partners()));
    }

    private int clearPlanes() {
        return (int) scan.planes().stream().filter(input -> input.bit().clear()).count();
    }

    /** One for each of the program's joined tables. */
    List<ClearJoin> joins() {
        return joins;
    }

    /** What it takes to fill a task's totals, with at most so many rows in a slot. */
    QueryCost cost(SplitShape shape, Placement placement, int slotRows, Engine engine) {
        ScanProgram program = scan.program();
        // Each repetition of the rows is expanded anew.
        long stored = repeats
                * shape.groupRows().stream().mapToLong(Integer::longValue).sum();
        long passed = shape.partitions().stream().mapToLong(Integer::longValue).sum();
        boolean mixed = shape.partitions().size() > 1;
        // Rows that a clear filter drops, or that are another task's, are expanded along with their neighbours.
        long rows = placement.rows();
        long expanded = Math.min(rows * N, mixed ? stored : Math.ceilDiv(stored * rows, passed));
        double leaves = program.leaves().size() * (double) (expanded + TREE_TOP * Math.ceilDiv(expanded, N));
        long transforms =
                Math.round(LEAF_TRANSFORMS * (leaves + (joinedLeaves + ScanCompiler.productsCost(program)) * rows));
        int stripeSlots = mixed ? placement.slots() : Math.min(placement.slots(), N / slotRows + 2);
        int planes = storedPlanes + clearPlanes();
        long bytes = Scans.peakBytes(
                engine, program, planes, Math.toIntExact(joinedPlanes), expanded, placement.slots(), stripeSlots);
        return new QueryCost(0, 0, rows * program.products(), transforms, bytes, 0);
    }
}
