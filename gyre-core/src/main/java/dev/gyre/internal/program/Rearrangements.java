package dev.gyre.internal.program;

import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;

/**
 * Cuts a graph at its sorts and prefix sums, into legs that each have one number of rows and move no value between them.
 *
 * <p>A single value that comes of many rows is a cut too, since a leg with other rows may read it. What crosses a cut is
 * an output of one leg and an input of the later ones.
 */
final class Rearrangements {
    /**
     * A graph, and what then happens to its outputs.
     *
     * @param limit the {@link Node#limit} of its columns
     * @param results those of its outputs that are the whole graph's
     */
    record Leg(Graph graph, long limit, Set<String> results, List<Move> moves) {}

    /**
     * Columns that go through one network, and keep their names.
     *
     * @param columns for a sort, the key first
     */
    record Move(Op op, SequencedMap<String, Node> columns) {}

    /** A value's level is the number of cuts that lie one after another before it. */
    private record Turn(int level, long limit) {}

    private record MoveKey(Op op, Node key) {}

    private static final class Draft {
        final SequencedMap<String, Node> outputs = new LinkedHashMap<>();
        final Set<String> results = new HashSet<>();
        final SequencedMap<MoveKey, Move> moves = new LinkedHashMap<>();
    }

    /** The legs are kept, since the compiler finds its plans by a graph's identity. */
    private static final Map<Graph, List<Leg>> MADE = Collections.synchronizedMap(new WeakHashMap<>());

    private final Graph graph;
    private final Map<Node, Integer> levels = new HashMap<>();
    private final Map<Node, Node> rebuilt = new HashMap<>();
    private final Map<Turn, Draft> drafts =
            new TreeMap<>(Comparator.comparingInt(Turn::level).thenComparingLong(Turn::limit));
    private int names;

    private Rearrangements(Graph graph) {
        this.graph = graph;
    }

    /** In the order in which they run. */
    static List<Leg> of(Graph graph) {
        return MADE.computeIfAbsent(graph, whole -> new Rearrangements(whole).legs());
    }

    private List<Leg> legs() {
        graph.nodes().forEach(this::visit);
        graph.outputs().forEach((name, node) -> {
            Draft draft = draft(levels.getOrDefault(node, 0), node);
            draft.outputs.put(name, rebuilt(node));
            draft.results.add(name);
        });
        List<Leg> legs = new ArrayList<>();
        drafts.forEach((turn, draft) -> {
            Set<Op.Input> inputs = new LinkedHashSet<>(graph.inputs());
            for (Node node : Node.inOrder(draft.outputs.values())) {
                if (node.op() instanceof Op.Input input) {
                    inputs.add(input);
                }
            }
            legs.add(new Leg(
                    new Graph(List.copyOf(inputs), draft.outputs),
                    turn.limit(),
                    draft.results,
                    List.copyOf(draft.moves.values())));
        });
        return List.copyOf(legs);
    }

    private void visit(Node node) {
        int level = node.operands().stream()
                .mapToInt(operand -> levels.getOrDefault(operand, 0))
                .max()
                .orElse(0);
        List<Node> operands = node.operands().stream().map(this::rebuilt).toList();
        String cut = switch (node.op()) {
            case Op.Sort _, Op.PrefixSum _ -> move(draft(level, node.operands().getFirst()), node.op(), operands);
            case Op.Reduce _, Op.Result _
            when !node.perRow() -> output(draft(level, node.operands().getFirst()), node.withOperands(operands));
            default -> null;
        };
        levels.put(node, cut == null ? level : level + 1);
        if (cut != null) {
            rebuilt.put(
                    node,
                    Node.of(new Op.Input(
                            cut, node.type(), node.perRow() ? Op.Input.Kind.COLUMN : Op.Input.Kind.SINGLE)));
        } else {
            // A leg with fewer rows than the run has just the first of them.
            rebuilt.put(node, node.op() instanceof Op.FirstRows ? operands.getFirst() : node.withOperands(operands));
        }
    }

    /** Columns that are ready at one level, and are sorted alike by one key, go through one network. */
    private String move(Draft draft, Op op, List<Node> operands) {
        Node key = operands.getFirst();
        SequencedMap<String, Node> columns = draft.moves
                .computeIfAbsent(
                        new MoveKey(op, key), _ -> new Move(op, new LinkedHashMap<>(Map.of(output(draft, key), key))))
                .columns();
        if (operands.getLast().equals(key)) {
            return Objects.requireNonNull(columns.firstEntry()).getKey();
        }
        String name = output(draft, operands.getLast());
        columns.put(name, operands.getLast());
        return name;
    }

    private String output(Draft draft, Node value) {
        String name;
        do {
            name = "#cut " + names++;
        } while (graph.outputs().containsKey(name));
        draft.outputs.put(name, value);
        return name;
    }

    private Draft draft(int level, Node rows) {
        return drafts.computeIfAbsent(new Turn(level, rows.limit()), _ -> new Draft());
    }

    private Node rebuilt(Node node) {
        return rebuilt.getOrDefault(node, node);
    }
}
