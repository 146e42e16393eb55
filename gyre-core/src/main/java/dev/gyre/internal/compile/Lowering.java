package dev.gyre.internal.compile;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.BlockArray;
import dev.gyre.internal.circuit.Circuit;
import dev.gyre.internal.circuit.CircuitPart;
import dev.gyre.internal.circuit.Source;
import dev.gyre.internal.circuit.Strategy;
import dev.gyre.internal.compile.Operations.Operand;
import dev.gyre.internal.integer.EncryptedIndexing;
import dev.gyre.internal.integer.Value;
import dev.gyre.internal.integer.Word;
import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Turns a graph into a circuit, for one number of rows and one strategy. */
final class Lowering {
    /** A circuit with the buffers through which it meets its caller. */
    record Lowered(
            List<CircuitPart> parts,
            SequencedMap<String, TypedBlocks> inputs,
            SequencedMap<String, TypedBlocks> outputs) {}

    private final Circuit circuit;
    private final Operations operations;
    private final long rows;
    private final Map<String, Long> lengths;
    private final SequencedMap<String, TypedBlocks> inputs = new LinkedHashMap<>();

    private Lowering(long rows, Map<String, Long> lengths, Strategy strategy) {
        this.rows = rows;
        this.lengths = lengths;
        circuit = new Circuit(strategy);
        operations = new Operations(circuit);
    }

    /** {@code lengths} has the length of each array. */
    static Lowered lower(Graph graph, long rows, Map<String, Long> lengths, Strategy strategy) {
        Lowering lowering = new Lowering(rows, lengths, strategy);
        List<Node> results = List.copyOf(graph.outputs().values());
        List<TypedBlocks> variables = lowering.variables(results);
        List<CircuitPart> parts = lowering.compute(results, List.of(), variables);
        SequencedMap<String, TypedBlocks> outputs = new LinkedHashMap<>();
        graph.outputs().keySet().forEach(name -> outputs.put(name, variables.get(outputs.size())));
        return new Lowered(parts, lowering.inputs, outputs);
    }

    /** The parts that compute a body and store its results. */
    private List<CircuitPart> compute(List<Node> results, List<Word> arguments, List<TypedBlocks> targets) {
        return circuit.nested(() -> assign(targets, evaluate(results, arguments)));
    }

    private List<Word> evaluate(List<Node> results, List<Word> arguments) {
        List<Node> nodes = Node.inOrder(results);
        Map<Node, Integer> uses = new HashMap<>();
        results.forEach(result -> uses.merge(result, 1, Integer::sum));
        nodes.forEach(node -> node.operands().forEach(operand -> uses.merge(operand, 1, Integer::sum)));
        Map<Node, Operand> values = new HashMap<>();
        Map<Node, List<TypedBlocks>> regions = new HashMap<>();
        for (Node node : nodes) {
            if (node.op() instanceof Op.Result(int index)) {
                TypedBlocks result = get(regions, node.operands().getFirst()).get(index);
                values.put(node, new Operand(result.read(), node.type()));
                continue;
            }
            List<Operand> operands = node.operands().stream()
                    // Open work on single values would be done again in every row.
                    .map(operand -> node.perRow() && !operand.perRow() && rows > 1
                            ? closed(get(values, operand))
                            : get(values, operand))
                    .toList();
            if (node.op() instanceof Op.Region region) {
                regions.put(node, region(region, words(operands)));
                continue;
            }
            Operand value = new Operand(value(node, operands, arguments), node.type());
            // Open work that two nodes took over would be done twice.
            values.put(node, get(uses, node) == 1 ? value : closed(value));
        }
        return words(results.stream().map(result -> get(values, result)).toList());
    }

    private Operand closed(Operand operand) {
        return new Operand(operations.word(operand), operand.type());
    }

    private Value value(Node node, List<Operand> operands, List<Word> arguments) {
        return switch (node.op()) {
            case Op.Input input -> input(input).read();
            case Op.Parameter parameter -> arguments.get(parameter.index());
            case Op.Constant(BigInteger value) -> Word.of(value);
            case Op.Broadcast _ -> operands.getFirst().value();
            case Op.Cast _ -> operations.cast(operands.getFirst(), node.type());
            case Op.Unary op -> operations.unary(op, operands.getFirst());
            case Op.Binary op -> operations.binary(op, operands.get(0), operands.get(1));
            case Op.Select _ -> operations.select(operands.get(0), operands.get(1), operands.get(2));
            case Op.Reduce op -> operations.reduce(op, operands.getFirst(), rows);
            case Op.Table(List<BigInteger> entries) ->
                EncryptedIndexing.clear(circuit, operations.word(operands.getFirst()), entries);
            case Op.Pick _ -> {
                List<Word> words = words(operands);
                yield EncryptedIndexing.encrypted(circuit, words.getFirst(), words.subList(1, words.size()));
            }
            case Op.PickFromArray(Op.Input array) ->
                EncryptedIndexing.encrypted(circuit, operations.word(operands.getFirst()), entries(input(array)));
            case Op.Element(Op.Input array, ClearExpression index) -> {
                TypedBlocks entry = TypedBlocks.of(circuit, node.type(), 1);
                circuit.prepare(new CircuitPart.Slice(array, input(array).buffer(), index, entry.buffer()));
                yield entry.read();
            }
            case Op.Load(ClearExpression value) -> {
                TypedBlocks number = TypedBlocks.of(circuit, node.type(), 1);
                circuit.prepare(new CircuitPart.Load(value, node.type(), number.buffer()));
                yield number.read();
            }
            case Op.Rearrangement op -> throw new IllegalStateException("the graph was not cut at " + op);
            case Op.Region _, Op.Result _ -> throw new IllegalStateException("a loop or branch is not a value");
        };
    }

    private List<TypedBlocks> region(Op.Region region, List<Word> arguments) {
        List<TypedBlocks> results = variables(region.bodies().getFirst());
        switch (region) {
            case Op.Branch(ClearExpression condition, List<Node> ifTrue, List<Node> ifFalse) ->
                circuit.append(new CircuitPart.Branch(
                        condition, compute(ifTrue, arguments, results), compute(ifFalse, arguments, results)));
            case Op.Loop(ClearExpression count, List<Node> next) -> {
                assign(results, arguments);
                List<Word> inside = new ArrayList<>(arguments);
                for (int i = 0; i < results.size(); i++) {
                    inside.set(i, results.get(i).read());
                }
                circuit.append(new CircuitPart.Loop(count, compute(next, inside, results)));
            }
        }
        return results;
    }

    /** Writes all targets at once. A digit that reads one of them, as when a loop swaps two, goes by a copy. */
    private void assign(List<TypedBlocks> targets, List<Word> words) {
        Set<BlockArray> written = targets.stream().map(TypedBlocks::buffer).collect(Collectors.toSet());
        List<CircuitPart.Store> copies = new ArrayList<>();
        List<CircuitPart.Store> stores = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            for (CircuitPart.Store store : targets.get(i).write(circuit, words.get(i))) {
                Block value = store.value();
                if (value.summands().stream()
                        .anyMatch(summand -> written.contains(summand.source().buffer()))) {
                    Source copy = circuit.stored(new BlockArray(value.rows(), 1), 0, value.hi());
                    copies.add(new CircuitPart.Store(value, copy));
                    value = Block.of(copy);
                }
                stores.add(new CircuitPart.Store(value, store.target()));
            }
        }
        circuit.store(copies);
        circuit.store(stores);
    }

    private TypedBlocks input(Op.Input input) {
        long length = switch (input.kind()) {
            case COLUMN, ROW_INDEX -> rows;
            case SINGLE, CLEAR_SINGLE, SCALAR -> 1;
            case ARRAY -> get(lengths, input.name());
        };
        return inputs.computeIfAbsent(input.name(), _ -> TypedBlocks.of(circuit, input.type(), length));
    }

    private static List<Word> entries(TypedBlocks array) {
        Op.Pick.checkEntries(array.buffer().rows());
        Word all = array.read();
        return LongStream.range(0, array.buffer().rows())
                .mapToObj(i -> all.slice(i, 1))
                .toList();
    }

    private List<TypedBlocks> variables(List<Node> nodes) {
        return nodes.stream()
                .map(node -> TypedBlocks.of(circuit, node.type(), node.perRow() ? rows : 1))
                .toList();
    }

    private List<Word> words(List<Operand> operands) {
        return operands.stream().map(operations::word).toList();
    }

    private static <K, V> V get(Map<K, V> map, K key) {
        return Objects.requireNonNull(map.get(key));
    }
}
