package dev.gyre.internal.ir;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigInteger;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Collectors;

/** A traced program. Graphs compare by identity, which is how the compiler finds the plans that it has made. */
public final class Graph {
    private static final int BOUND_GRAPHS = 16;

    private final List<Op.Input> inputs;
    private final SequencedMap<String, Node> outputs;
    private final List<Node> nodes;
    private final boolean limited;

    /** What {@link #bind} has made, from least to most recently used. */
    private final SequencedMap<Map<String, BigInteger>, Graph> bound = new LinkedHashMap<>();

    /** {@code inputs} lists all that were declared, even those that no output needs. */
    public Graph(List<Op.Input> inputs, SequencedMap<String, Node> outputs) {
        this(inputs, outputs, false);
    }

    private Graph(List<Op.Input> inputs, SequencedMap<String, Node> outputs, boolean limited) {
        this.limited = limited;
        this.inputs = List.copyOf(inputs);
        this.outputs = Collections.unmodifiableSequencedMap(new LinkedHashMap<>(outputs));
        nodes = List.copyOf(Node.inOrder(outputs.values()));
    }

    /** A graph from a file, which is held to the {@link GraphLimits} now, and again with the sizes of each run. */
    public static Graph limited(List<Op.Input> inputs, SequencedMap<String, Node> outputs) {
        Graph graph = new Graph(inputs, outputs, true);
        GraphLimits.check(graph, Map.of());
        return graph;
    }

    public List<Op.Input> inputs() {
        return inputs;
    }

    public SequencedMap<String, Node> outputs() {
        return outputs;
    }

    /** The nodes that the outputs need, each after its operands. */
    public List<Node> nodes() {
        return nodes;
    }

    /** Whether it has to be cut before it can be compiled. */
    public boolean rearranges() {
        return nodes.stream().anyMatch(node -> node.op() instanceof Op.Rearrangement);
    }

    /**
     * The graph to plan a run by: this one, with a constant for each clear single that has a value.
     *
     * @param sizes by name, the value of each scalar and the length of each array; and of any clear single that is not in {@code values}
     */
    public Graph bind(Map<String, Long> sizes, Map<String, BigInteger> values) {
        if (limited) {
            GraphLimits.check(this, sizes);
        }
        Map<String, BigInteger> constants = new HashMap<>(values);
        for (Op.Input input : inputs) {
            Long given = sizes.get(input.name());
            if (input.kind() == Op.Input.Kind.CLEAR_SINGLE && given != null) {
                if (!input.type().contains(BigInteger.valueOf(given))) {
                    throw new GyreException(
                            ErrorCode.OUT_OF_RANGE,
                            "the input '" + input.name() + "', " + given + ", does not fit " + input.type());
                }
                constants.put(input.name(), BigInteger.valueOf(given));
            }
        }
        if (constants.isEmpty()) {
            return this;
        }
        synchronized (bound) {
            Graph graph = bound.computeIfAbsent(constants, this::withConstants);
            bound.putLast(constants, graph);
            if (bound.size() > BOUND_GRAPHS) {
                bound.pollFirstEntry();
            }
            return graph;
        }
    }

    private Graph withConstants(Map<String, BigInteger> constants) {
        Map<Node, Node> rebuilt = new HashMap<>();
        for (Node node : nodes) {
            BigInteger value = node.op() instanceof Op.Input input ? constants.get(input.name()) : null;
            rebuilt.put(
                    node,
                    value == null
                            ? node.withOperands(node.operands().stream()
                                    .map(operand -> rebuilt.getOrDefault(operand, operand))
                                    .toList())
                            : new Node(new Op.Constant(value), node.type(), List.of()));
        }
        SequencedMap<String, Node> results = new LinkedHashMap<>(outputs);
        results.replaceAll((_, node) -> rebuilt.getOrDefault(node, node));
        return new Graph(inputs, results);
    }

    /** The rows of a run whose columns have this length: one, if there is no column. */
    public long rowsOfRun(long length) {
        if (length < 0) {
            throw new GyreException("the number of rows cannot be negative: " + length);
        }
        return inputs.stream().anyMatch(input -> input.kind() == Op.Input.Kind.COLUMN) ? length : 1;
    }

    @Override
    public String toString() {
        return inputs.stream()
                        .filter(input -> input.kind() != Op.Input.Kind.ROW_INDEX)
                        .map(input -> input.name() + ": " + input.type())
                        .collect(Collectors.joining(", ", "(", ") -> "))
                + outputs.entrySet().stream()
                        .map(output ->
                                output.getKey() + ": " + output.getValue().type())
                        .collect(Collectors.joining(", ", "(", ")"));
    }
}
