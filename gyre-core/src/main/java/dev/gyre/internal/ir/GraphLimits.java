package dev.gyre.internal.ir;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a graph in a file may ask for. Its <em>size</em> follows the circuit for one row, and so bounds the compiler's time
 * and memory. Its <em>steps</em> are the operations that a row goes through, with every turn of every loop.
 */
public final class GraphLimits {
    public static final int SIZE = 1 << 20;
    public static final int STEPS = 1 << 24;
    public static final int DEPTH = 16;
    private static final int SIZE_OF_PASSES = 1 << 24;

    /** Of inputs, and of outputs. */
    public static final int NAMES = 1 << 10;

    public static final int NAME_BYTES = 1 << 10;

    /** A network compiles a circuit for each of its rounds. */
    private static final int ROUNDS = 256;

    private final Map<String, Long> sizes;
    private long size;
    private double steps;

    private GraphLimits(Map<String, Long> sizes) {
        this.sizes = sizes;
    }

    /** {@code sizes} has the value of each scalar and the length of each array. One that it lacks counts as 1. */
    public static void check(Graph graph, Map<String, Long> sizes) {
        require(Math.max(graph.inputs().size(), graph.outputs().size()), NAMES, "inputs or outputs");
        Stream.concat(graph.inputs().stream().map(Op.Input::name), graph.outputs().keySet().stream())
                .forEach(name -> require(name.getBytes(StandardCharsets.UTF_8).length, NAME_BYTES, "bytes in a name"));
        GraphLimits limits = new GraphLimits(sizes);
        limits.add(graph.outputs().values(), List.of(), 1, 0);
        require(
                (double) limits.size * (double) passes(graph),
                SIZE_OF_PASSES,
                "units of size times passes over the rows");
    }

    /** A graph is cut at its operations across rows, and each piece may be compiled with all that leads up to it. */
    private static long passes(Graph graph) {
        boolean rearranges = graph.rearranges();
        Map<Node, Integer> levels = new HashMap<>();
        for (Node node : graph.nodes()) {
            boolean cut = node.op() instanceof Op.Reduce
                    || node.op() instanceof Op.Rearrangement
                    || (rearranges && node.op() instanceof Op.Result && !node.perRow());
            levels.put(
                    node,
                    (cut ? 1 : 0)
                            + node.operands().stream()
                                    .mapToInt(operand -> levels.getOrDefault(operand, 0))
                                    .max()
                                    .orElse(0));
        }
        return (1L + Collections.max(levels.values()))
                * graph.nodes().stream().mapToLong(Node::limit).distinct().count();
    }

    /** Refuses more than {@code limit} of something. */
    public static void require(double amount, long limit, String what) {
        if (amount > (double) limit) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a saved program may have at most %,d %s: split it into several".formatted(limit, what));
        }
    }

    /** Refuses a graph of more than the largest size. */
    public static void requireSize(long size) {
        require((double) size, SIZE, "units of size");
    }

    /** Refuses a body that lies too deep. */
    public static void requireDepth(int depth) {
        require(depth, DEPTH, "loops and branches inside one another");
    }

    /** The two sides of a branch are compiled apart, so what they share counts twice. */
    private void add(Collection<Node> results, List<Double> counters, double turns, int depth) {
        requireDepth(depth);
        results.forEach(result -> charge(result.type().blocks(), 0));
        for (Node node : Node.inOrder(results)) {
            int operations = 1 + node.operands().size() + formula(node.op()).operations();
            charge(operations + circuit(node), turns * (1 + formula(node.op()).operations()));
            if (node.op() instanceof Op.Loop(ClearExpression count, List<Node> next)) {
                double times = Math.max(1, magnitude(count, counters));
                List<Double> inside = new ArrayList<>(counters);
                inside.add(times);
                add(next, inside, turns * times, depth + 1);
            } else if (node.op() instanceof Op.Region region) {
                region.bodies().forEach(body -> add(body, counters, turns, depth + 1));
            }
        }
    }

    private void charge(long moreSize, double moreSteps) {
        size += moreSize;
        steps += moreSteps;
        requireSize(size);
        require(steps, STEPS, "steps for a row, counting every turn of its loops");
    }

    private static ClearExpression formula(Op op) {
        return switch (op) {
            case Op.Element element -> element.index();
            case Op.Load load -> load.value();
            case Op.Loop loop -> loop.count();
            case Op.Branch branch -> branch.condition();
            default -> new ClearExpression.Literal(0);
        };
    }

    private long circuit(Node node) {
        long blocks = Stream.concat(Stream.of(node), node.operands().stream())
                .mapToLong(each -> each.type().blocks())
                .max()
                .orElseThrow();
        return blocks
                * switch (node.op()) {
                    case Op.Binary op ->
                        switch (op) {
                            case MULTIPLY, MULTIPLY_OVERFLOWS, DIVIDE, REMAINDER, ROTATE_LEFT, ROTATE_RIGHT -> blocks;
                            case SHIFT_LEFT, SHIFT_RIGHT -> Math.min(blocks, 8);
                            default -> 1;
                        };
                    case Op.Table table -> 1 + table.entries().size();
                    case Op.Pick _ -> node.operands().size();
                    case Op.PickFromArray(Op.Input array) ->
                        1 + Math.clamp(sizes.getOrDefault(array.name(), 1L), 0, Op.Pick.MAX_ENTRIES);
                    case Op.Reduce _ -> 16;
                    case Op.Rearrangement _ -> ROUNDS;
                    default -> 1;
                };
    }

    /** No value of the formula lies further from 0. */
    private double magnitude(ClearExpression formula, List<Double> counters) {
        return switch (formula) {
            case ClearExpression.Literal(long value) -> Math.abs((double) value);
            case ClearExpression.Given(String name) ->
                Math.abs(sizes.getOrDefault(name, 1L).doubleValue());
            case ClearExpression.Counter(int depth) -> counters.get(depth);
            case ClearExpression.Binary(var operator, ClearExpression left, ClearExpression right) -> {
                double a = magnitude(left, counters);
                double b = magnitude(right, counters);
                yield Math.min(
                        0x1p63,
                        switch (operator) {
                            case ADD, SUBTRACT -> a + b;
                            case MULTIPLY -> a * b;
                            case DIVIDE -> right instanceof ClearExpression.Literal ? a / Math.max(1, b) : a;
                            case REMAINDER -> Math.min(a, b);
                            case EQ, LT -> 1;
                            case AND -> b;
                        });
            }
        };
    }
}
