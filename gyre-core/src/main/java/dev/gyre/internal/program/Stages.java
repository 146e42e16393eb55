package dev.gyre.internal.program;

import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.WeakHashMap;

/**
 * A graph cut at its reductions, so that its rows can go through in chunks.
 *
 * <p>A value's level is the number of reductions that lie one after another before it, and there is a pass over the
 * rows for each level. A later stage computes again what it needs of an earlier one's rows, so that memory stays flat.
 *
 * @param ending gives the outputs that are single values, from the merged reductions
 */
record Stages(List<Stage> stages, Graph ending) {
    /**
     * One trip over all rows.
     *
     * @param chunk gives some of the outputs for its rows, and one partial result for each of its reductions
     * @param merge reduces the columns of partial results. Its inputs and outputs share the names of the partials.
     */
    record Stage(Graph chunk, Graph merge) {}

    /** The graphs are kept, since the compiler finds its plans by a graph's identity. */
    private static final Map<Graph, Stages> MADE = Collections.synchronizedMap(new WeakHashMap<>());

    /** Whether the rows are independent but for reductions, so that {@link #of} applies. */
    static boolean canCut(Graph graph) {
        return graph.nodes().stream().noneMatch(Node::needsAllRows);
    }

    static Stages of(Graph graph) {
        return MADE.computeIfAbsent(graph, whole -> new Cutter(whole).stages());
    }

    private static final class Cutter {
        private final Graph graph;
        private final Map<Node, Integer> levels = new HashMap<>();

        /** Each node as it is once reductions have become inputs. */
        private final Map<Node, Node> rebuilt = new HashMap<>();

        private final SequencedMap<Node, Op.Input> reductions = new LinkedHashMap<>();

        Cutter(Graph graph) {
            this.graph = graph;
            for (Node node : graph.nodes()) {
                int level = node.operands().stream().mapToInt(this::level).max().orElse(0);
                if (node.op() instanceof Op.Reduce) {
                    Op.Input merged = new Op.Input(freshName(), node.type(), Op.Input.Kind.SINGLE);
                    reductions.put(node, merged);
                    levels.put(node, level + 1);
                    rebuilt.put(node, Node.of(merged));
                } else {
                    levels.put(node, level);
                    rebuilt.put(node, onRebuiltOperands(node));
                }
            }
        }

        Stages stages() {
            List<Stage> stages = new ArrayList<>();
            int last = Collections.max(levels.values());
            for (int level = 0; level <= last; level++) {
                Stage stage = stage(level);
                if (!stage.chunk().outputs().isEmpty()) {
                    stages.add(stage);
                }
            }
            SequencedMap<String, Node> singles = new LinkedHashMap<>();
            graph.outputs().forEach((name, node) -> {
                if (!node.perRow()) {
                    singles.put(name, rebuilt(node));
                }
            });
            return new Stages(List.copyOf(stages), new Graph(inputsUpTo(last), singles));
        }

        private Stage stage(int level) {
            SequencedMap<String, Node> outputs = new LinkedHashMap<>();
            graph.outputs().forEach((name, node) -> {
                if (node.perRow() && level(node) == level) {
                    outputs.put(name, rebuilt(node));
                }
            });
            List<Op.Input> partials = new ArrayList<>();
            SequencedMap<String, Node> merged = new LinkedHashMap<>();
            reductions.forEach((node, input) -> {
                if (level(node) == level + 1) {
                    outputs.put(input.name(), onRebuiltOperands(node));
                    Op.Input partial = new Op.Input(input.name(), input.type(), Op.Input.Kind.COLUMN);
                    partials.add(partial);
                    merged.put(input.name(), node.withOperands(List.of(Node.of(partial))));
                }
            });
            return new Stage(new Graph(inputsUpTo(level), outputs), new Graph(partials, merged));
        }

        private List<Op.Input> inputsUpTo(int level) {
            List<Op.Input> inputs = new ArrayList<>(graph.inputs());
            reductions.forEach((node, input) -> {
                if (level(node) <= level) {
                    inputs.add(input);
                }
            });
            return inputs;
        }

        /** A name that no input or output has, even if this graph is itself a merge. */
        private String freshName() {
            String name = "#" + reductions.size();
            while (isTaken(name)) {
                name = "#" + name;
            }
            return name;
        }

        private boolean isTaken(String name) {
            return graph.outputs().containsKey(name)
                    || graph.inputs().stream().anyMatch(input -> input.name().equals(name));
        }

        private Node onRebuiltOperands(Node node) {
            return node.withOperands(node.operands().stream().map(this::rebuilt).toList());
        }

        private Node rebuilt(Node node) {
            return rebuilt.getOrDefault(node, node);
        }

        private int level(Node node) {
            return levels.getOrDefault(node, 0);
        }
    }
}
