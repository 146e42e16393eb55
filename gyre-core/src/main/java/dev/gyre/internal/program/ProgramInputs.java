package dev.gyre.internal.program;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a run was given, checked against what its graph declares.
 *
 * @param sizes by name, the value of each scalar and the length of each array
 */
public record ProgramInputs(Map<String, BlockColumn> values, long rows, Map<String, Long> sizes) {
    static ProgramInputs check(Graph graph, Map<String, BlockColumn> given, KeyId key) {
        List<Op.Input> declared = declared(graph, given.keySet());
        Map<String, Long> sizes = new HashMap<>();
        Op.Input firstColumn = null;
        long rows = 1;
        for (Op.Input input : declared) {
            BlockColumn column = Objects.requireNonNull(given.get(input.name()));
            String what = "the input '" + input.name() + "'";
            column.requireKey(key, what, "this engine");
            column.requireLoadable(what);
            if (input.kind() != Op.Input.Kind.SCALAR && !column.type().equals(input.type())) {
                throw new GyreException(
                        ErrorCode.TYPE_MISMATCH,
                        what + " holds " + column.type() + ", but the program takes " + input.type());
            }
            switch (input.kind()) {
                case COLUMN, ROW_INDEX -> {
                    if (firstColumn == null) {
                        firstColumn = input;
                        rows = column.rows();
                    } else if (column.rows() != rows) {
                        throw new GyreException(("%s has %d rows, but '%s' has %d. Columns must be equally long;"
                                        + " declare a value that applies to every row with single()")
                                .formatted(what, column.rows(), firstColumn.name(), rows));
                    }
                }
                case SINGLE -> requireOneValue(column, what);
                case CLEAR_SINGLE -> clearValue(column, what, "is a clear single");
                case ARRAY -> sizes.put(input.name(), column.rows());
                case SCALAR -> sizes.put(input.name(), scalar(column, what));
            }
        }
        checkRowIndexes(graph, rows);
        return new ProgramInputs(Map.copyOf(given), rows, Map.copyOf(sizes));
    }

    /** The inputs that a caller must give, once it is sure that {@code names} are just theirs. */
    public static List<Op.Input> declared(Graph graph, Set<String> names) {
        List<Op.Input> declared = graph.inputs().stream()
                .filter(input -> input.kind() != Op.Input.Kind.ROW_INDEX)
                .toList();
        List<String> wanted = declared.stream().map(Op.Input::name).toList();
        for (String name : names) {
            if (!wanted.contains(name)) {
                throw new GyreException("the program has no input '" + name + "': it takes " + wanted);
            }
        }
        for (String name : wanted) {
            if (!names.contains(name)) {
                throw new GyreException("the input '" + name + "' is missing: the program takes " + wanted);
            }
        }
        return declared;
    }

    /** The id of the results. Imported ids that each match the engine's may still not match one another. */
    KeyId keyWith(KeyId engine) {
        KeyId key = engine;
        for (Map.Entry<String, BlockColumn> input : values.entrySet()) {
            key = input.getValue().requireKey(key, "the input '" + input.getKey() + "'", "another input");
        }
        return key;
    }

    /** The graph that these were checked against, with their clear singles as constants. */
    Graph bind(Graph graph) {
        Map<String, BigInteger> constants = new HashMap<>();
        for (Op.Input input : graph.inputs()) {
            if (input.kind() == Op.Input.Kind.CLEAR_SINGLE) {
                constants.put(input.name(), of(input, 0, 1).clearValues().getFirst());
            }
        }
        return graph.bind(sizes, constants);
    }

    /** These, and more under other names. */
    ProgramInputs with(Map<String, BlockColumn> more) {
        Map<String, BlockColumn> all = new HashMap<>(values);
        all.putAll(more);
        return new ProgramInputs(all, rows, sizes);
    }

    /** What a chunk needs of an input: its rows of a column, or the whole of anything else. */
    BlockColumn of(Op.Input input, long firstRow, long count) {
        if (input.kind() == Op.Input.Kind.ROW_INDEX) {
            return BlockColumn.clear(input.type(), Math.toIntExact(count), row -> BigInteger.valueOf(firstRow + row));
        }
        BlockColumn column = Objects.requireNonNull(values.get(input.name()));
        return input.perRow() ? column.slice(firstRow, firstRow + count) : column;
    }

    private static long scalar(BlockColumn column, String what) {
        BigInteger value = clearValue(column, what, "steers the program");
        if (value.bitLength() >= Long.SIZE) {
            throw new GyreException(ErrorCode.OUT_OF_RANGE, what + ", " + value + ", does not fit a long");
        }
        return value.longValue();
    }

    private static BigInteger clearValue(BlockColumn column, String what, String why) {
        requireOneValue(column, what);
        if (column.key() != null) {
            throw new GyreException(what + " " + why + ", so the server must see it: use Ciphertext.clear");
        }
        return column.clearValues().getFirst();
    }

    private static void requireOneValue(BlockColumn column, String what) {
        if (column.rows() != 1) {
            throw new GyreException(what + " is a single value, but was given " + column.rows());
        }
    }

    private static void checkRowIndexes(Graph graph, long rowsOfRun) {
        for (Op.Input input : graph.inputs()) {
            long rows = input.kind() == Op.Input.Kind.ROW_INDEX ? Math.min(rowsOfRun, rowsRead(graph, input)) : 0;
            if (rows > 0 && !input.type().contains(BigInteger.valueOf(rows - 1))) {
                throw new GyreException(
                        ErrorCode.OUT_OF_RANGE,
                        "the program numbers rows in " + input.type() + ", which is too narrow for " + rows + " rows");
            }
        }
    }

    /** All rows, unless the column is only ever cut to those of a {@code top}. */
    private static long rowsRead(Graph graph, Op.Input column) {
        Predicate<Node> isColumn = node -> column.equals(node.op());
        return graph.outputs().values().stream().anyMatch(isColumn)
                ? Node.ALL_ROWS
                : graph.nodes().stream()
                        .filter(node -> node.operands().stream().anyMatch(isColumn))
                        .mapToLong(node -> node.op() instanceof Op.FirstRows(long limit) ? limit : Node.ALL_ROWS)
                        .max()
                        .orElse(Node.ALL_ROWS);
    }
}
