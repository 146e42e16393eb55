package dev.gyre.internal.ir;

import dev.gyre.GyreException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Collectors;

/** A traced program. Graphs compare by identity, which is how the compiler finds the plans that it has made. */
public final class Graph {
    private final List<Op.Input> inputs;
    private final SequencedMap<String, Node> outputs;
    private final List<Node> nodes;

    /** {@code inputs} lists all that were declared, even those that no output needs. */
    public Graph(List<Op.Input> inputs, SequencedMap<String, Node> outputs) {
        this.inputs = List.copyOf(inputs);
        this.outputs = Collections.unmodifiableSequencedMap(new LinkedHashMap<>(outputs));
        nodes = List.copyOf(Node.inOrder(outputs.values()));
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
