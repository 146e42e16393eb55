package dev.gyre.sql.query.bootstrap;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.DictionaryLookup;
import dev.gyre.sql.query.method.Method;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.ScannedValues;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.method.SplitRows;
import dev.gyre.sql.query.method.SplitShape;
import dev.gyre.sql.query.method.Task;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.JoinedColumn;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.tfhe.plane.Planes;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the row program over each partition, in runs that are short enough to deliver or to merge. */
public final class BootstrapMethod implements Method<BootstrapMethod.Blocks> {

    /** A split grows until it has this much to read. */
    private static final long SPLIT_BYTES = 48 << 20;

    /** A block is stored as two planes. */
    private static final long STORED_BLOCK_BYTES = 2L * Planes.WORD_BYTES;

    /** The most blocks that scans give one run, which is 256 MiB. */
    private static final int SCANNED_BLOCKS = 1 << 14;

    private static final int FEW_GROUPS = 64;

    // Half of the blocks that an engine gives a chunk, which leaves the rest for the sums in progress.
    private static final long HOST_BLOCKS = 1 << 15;
    private static final long GPU_BLOCKS = 1 << 19;

    /** A split with the encrypted columns that the program reads, still in their stored form. */
    public static final class Blocks {
        private final SplitRows split;
        private final Map<RowInput.Stored, Ciphertext> stored = new HashMap<>();
        private final Map<ScannedValues, ScannedValues.Loaded> scans = new HashMap<>();

        private Blocks(SplitRows split) {
            this.split = split;
        }
    }

    private record Run(int partition, int from, int rows) {}

    private final QueryPlan plan;
    private final Catalog table;

    private final List<Integer> columns;
    private final QueryContext context;
    private final RowProgram program;
    private final List<DictionaryLookup> lookups = new ArrayList<>();
    private final List<IntType> computedTypes;
    private final List<IntType> copiedTypes;

    /** @param columns any of the plan's secret columns */
    public BootstrapMethod(QueryPlan plan, List<Integer> columns, QueryContext context) {
        this(plan, columns, context, List.of());
    }

    /** The same, with some values computed by scans first. */
    public BootstrapMethod(QueryPlan plan, List<Integer> columns, QueryContext context, List<ScannedValues> scans) {
        this.table = plan.table();
        this.plan = plan;
        this.columns = columns;
        this.context = context;
        this.program = new RowProgram(plan, columns, scans);
        this.computedTypes = program.computed().stream().map(program::type).toList();
        this.copiedTypes = program.copies().keySet().stream().map(this::type).toList();
        Map<Integer, List<String>> literals = new LinkedHashMap<>();
        for (RowInput input : program.feeds()) {
            if (input instanceof RowInput.Word word && word.presence()) {
                literals.computeIfAbsent(word.column(), _ -> new ArrayList<>()).add(word.literal());
            }
        }
        literals.forEach((column, words) -> lookups.add(DictionaryLookup.of(column, words, table)));
    }

    /** Whether a plan's secret columns are all stored ones, so that the server computes nothing. */
    public static boolean onlyCopies(QueryPlan plan, List<Integer> columns) {
        return columns.stream().allMatch(column -> RowProgram.copy(plan, column) != null);
    }

    /** The type of the blocks that it gives for one of its columns. A copy has the type that is stored. */
    public IntType type(int column) {
        RowInput.Stored copy = program.copies().get(column);
        if (copy == null) {
            return program.type(column);
        }
        return copy.presence()
                ? IntType.BOOLEAN
                : table.column(copy.column()).type().intType();
    }

    @Override
    public List<Integer> columns() {
        return columns;
    }

    @Override
    public boolean givesBlocks() {
        return true;
    }

    @Override
    public long splitRows() {
        return Math.min(Batch.USUAL_ROWS, SPLIT_BYTES / rowBytes());
    }

    @Override
    public long rowBytes() {
        long blocks = storedColumns().stream()
                .mapToLong(column -> table.column(column).blocks())
                .sum();
        blocks += scans().stream()
                .mapToLong(scan -> Math.ceilDiv(scan.planes(), 2))
                .sum();
        return Math.max(1, blocks) * STORED_BLOCK_BYTES;
    }

    @Override
    public List<DictionaryLookup> lookups() {
        return lookups;
    }

    @Override
    public List<Task<Blocks>> tasks(SplitShape shape, Engine engine) {
        int most =
                plan.aggregates() ? aggregatedRows(engine) : context.delivery().batchRows(computedTypes, copiedTypes);
        int scanned = scans().stream().mapToInt(scan -> scan.type().blocks()).sum();
        most = scanned == 0 ? most : Math.clamp(SCANNED_BLOCKS / scanned, 1, most);
        List<Run> runs = new ArrayList<>();
        for (int partition = 0; partition < shape.partitions().size(); partition++) {
            int rows = shape.partitions().get(partition);
            int length = Math.ceilDiv(rows, Math.ceilDiv(rows, most));
            for (int from = 0; from < rows; from += length) {
                runs.add(new Run(partition, from, Math.min(length, rows - from)));
            }
        }
        if (plan.aggregates()) {
            // Runs of one length share a compiled program, and an engine keeps only the latest few.
            runs.sort(Comparator.comparingInt(Run::rows));
        }
        Map<Integer, QueryCost> costs = new HashMap<>();
        return runs.stream()
                .map(run -> new Task<Blocks>(
                        costs.computeIfAbsent(
                                run.rows(),
                                rows -> scans().stream()
                                        .map(scan -> scan.cost(shape, rows, engine))
                                        .reduce(cost(rows, engine), QueryCost::plus)),
                        plan.aggregates() ? List.of(run.partition()) : List.of(),
                        (blocks, session) -> List.of(compute(run, blocks, session))))
                .toList();
    }

    /**
     * The most rows that one run aggregates. Each group has a circuit of its own, so with many groups few rows fit the
     * device at once. The engine would find that length by compiling the circuit for one guess after another, and hold
     * every chunk's totals until the end. Short runs compile it once, and are merged as they come.
     */
    private int aggregatedRows(Engine engine) {
        if (plan.secretGroups() <= FEW_GROUPS) {
            return Batch.USUAL_ROWS;
        }
        long room = engine.devices().stream().allMatch(HostDevice.class::isInstance) ? HOST_BLOCKS : GPU_BLOCKS;
        return Math.clamp(room / (plan.secretGroups() * program.maskedBlocks()), 2, Batch.USUAL_ROWS);
    }

    private QueryCost cost(int rows, Engine engine) {
        Program traced = program.program();
        QueryCost run = traced == null ? QueryCost.NONE : QueryCost.of(engine.cost(traced, rows));
        return plan.aggregates() ? run : run.plus(context.delivery().cost(computedTypes, copiedTypes, rows));
    }

    private List<ScannedValues> scans() {
        return program.feeds().stream()
                .flatMap(input -> input instanceof RowInput.Scanned(ScannedValues scan) ? Stream.of(scan) : Stream.of())
                .toList();
    }

    private List<Integer> storedColumns() {
        return Stream.concat(program.feeds().stream(), program.copies().values().stream())
                .filter(RowInput.Stored.class::isInstance)
                .map(input -> ((RowInput.Stored) input).column())
                .distinct()
                .toList();
    }

    @Override
    public Blocks read(SplitRows split, Session session) throws IOException {
        Blocks blocks = new Blocks(split);
        for (int column : storedColumns()) {
            JoinedColumn joined = table.joined().get(column);
            ColumnData.Encrypted data =
                    joined == null ? read(split, column) : split.joined().read(joined);
            blocks.stored.put(new RowInput.Stored(column, false), data.values());
            if (data.present() != null) {
                blocks.stored.put(new RowInput.Stored(column, true), data.present());
            }
        }
        for (ScannedValues scan : scans()) {
            blocks.scans.put(scan, scan.read(split));
        }
        return blocks;
    }

    private static ColumnData.Encrypted read(SplitRows split, int column) throws IOException {
        List<ColumnData.Encrypted> groups = new ArrayList<>();
        for (int group = split.split().firstGroup(); group < split.split().endGroup(); group++) {
            groups.add((ColumnData.Encrypted) split.file().read(group, column));
        }
        return ColumnData.Encrypted.concat(groups);
    }

    private Partial compute(Run run, Blocks blocks, Session session) {
        RowSet rows = blocks.split.partitions().get(run.partition()).slice(run.from(), run.from() + run.rows());
        Map<Integer, Batch.Vector> vectors = new HashMap<>();
        Program traced = program.program();
        if (traced != null) {
            Map<String, Ciphertext> inputs = new HashMap<>();
            program.feeds().forEach(input -> inputs.put(input.name(), input(input, run, rows, blocks, session)));
            Map<String, Ciphertext> outputs =
                    plan.aggregates() ? session.run(traced, inputs) : session.deliver(traced, inputs);
            for (int column : program.computed()) {
                vectors.put(
                        column,
                        new Batch.Secret(Ciphertext.concat(IntStream.range(0, plan.secretGroups())
                                .mapToObj(
                                        group -> Objects.requireNonNull(outputs.get(RowProgram.output(column, group))))
                                .toList())));
            }
        }
        program.copies()
                .forEach((column, copy) ->
                        vectors.put(column, new Batch.Secret(session.deliver(gather(copy, rows, blocks)))));
        return new Partial(List.of(rows), vectors, List.of());
    }

    private Ciphertext input(RowInput input, Run run, RowSet rows, Blocks blocks, Session session) {
        return switch (input) {
            case RowInput.Scanned(ScannedValues scan) ->
                Objects.requireNonNull(blocks.scans.get(scan))
                        .compute(run.partition(), run.from(), run.rows(), session);
            case RowInput.Stored stored -> gather(stored, rows, blocks);
            case RowInput.Hidden hidden ->
                context.constants().blocks(blocks.split.split().file(), hidden.bit());
            case RowInput.Word _ -> Objects.requireNonNull(blocks.split.codes().get(input.name()));
            case RowInput.Computed _, RowInput.Known _ -> clearInput(input, rows::values);
        };
    }

    /** An input that the server evaluates, given the values of any clear expression. */
    static Ciphertext clearInput(RowInput input, Function<Expr, List<@Nullable Object>> evaluate) {
        if (input instanceof RowInput.Computed computed) {
            return trivial(computed.type(), evaluate.apply(computed.value()));
        }
        List<@Nullable Object> values = evaluate.apply(((RowInput.Known) input).value());
        values.replaceAll(value -> Values.of(value != null));
        return trivial(IntType.BOOLEAN, values);
    }

    /** A column in these rows, as slices that share its memory. A joined one is that of each row's partner, or 0 if it has none. */
    private Ciphertext gather(RowInput.Stored column, RowSet rows, Blocks blocks) {
        Ciphertext all = Objects.requireNonNull(blocks.stored.get(column));
        JoinedColumn joined = table.joined().get(column.column());
        long[] places = (joined == null
                        ? IntStream.range(0, rows.size()).map(rows::index)
                        : IntStream.of(rows.partners(joined.partnerId())))
                .asLongStream()
                .toArray();
        List<Ciphertext> slices = new ArrayList<>();
        for (int start = 0, end = 1; start < places.length; end++) {
            long last = places[end - 1];
            if (end == places.length || places[end] != (last < 0 ? last : last + 1)) {
                slices.add(
                        last < 0
                                ? Ciphertext.clear(all.type(), new long[end - start])
                                : all.slice(places[start], last + 1));
                start = end;
            }
        }
        return Ciphertext.concat(slices);
    }

    /** A row that fails the encrypted filter may lie outside the type, and may wrap: it is masked. */
    private static Ciphertext trivial(IntType type, List<@Nullable Object> values) {
        List<BigInteger> numbers = new ArrayList<>(values.size());
        values.forEach(value -> numbers.add(value instanceof BigInteger number ? type.wrap(number) : BigInteger.ZERO));
        return Ciphertext.clear(type, numbers);
    }
}
