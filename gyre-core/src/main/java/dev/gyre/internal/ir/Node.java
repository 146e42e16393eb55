package dev.gyre.internal.ir;

import dev.gyre.GyreException;
import dev.gyre.IntType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One value of a {@link Graph}. Nodes compare by identity, so a deep graph costs nothing to hash. */
public final class Node {
    /** The {@link #limit} of a column that has all the rows of a run. */
    public static final long ALL_ROWS = Long.MAX_VALUE;

    private final Op op;
    private final IntType type;
    private final List<Node> operands;
    private final boolean perRow;
    private final long limit;

    public Node(Op op, IntType type, List<Node> operands) {
        this.op = op;
        this.type = type;
        this.operands = List.copyOf(operands);
        perRow = switch (op) {
            case Op.Input input -> input.perRow();
            case Op.Parameter parameter -> parameter.perRow();
            case Op.Broadcast _ -> true;
            case Op.Reduce _ -> false;
            case Op.Result(int index) -> operands.getFirst().results().get(index).perRow;
            case Op.Region region ->
                anyPerRow(operands) || anyPerRow(region.bodies().getFirst());
            default -> anyPerRow(operands);
        };
        long common = commonLimit(operands);
        limit = switch (op) {
            case Op.Sort sort -> Math.min(common, sort.limit());
            case Op.FirstRows first -> Math.min(common, first.limit());
            default -> perRow ? common : ALL_ROWS;
        };
        if (op instanceof Op.Region region
                && (common != ALL_ROWS
                        || region.bodies().stream()
                                .flatMap(body -> inOrder(body).stream())
                                .anyMatch(node -> node.op instanceof Op.Rearrangement))) {
            throw new GyreException(
                    "a loop or branch cannot hold sorted, top or prefixSum, nor take the rows of a top: use a Java loop or if, which is unrolled");
        }
    }

    private static long commonLimit(List<Node> operands) {
        long[] limits = operands.stream()
                .filter(Node::perRow)
                .mapToLong(Node::limit)
                .distinct()
                .sorted()
                .toArray();
        if (limits.length > 1) {
            throw new GyreException("a column of the top " + limits[0] + " rows cannot be combined with one of "
                    + (limits[1] == ALL_ROWS ? "all rows" : "the top " + limits[1])
                    + ": carry the other column along with topBy");
        }
        return limits.length == 0 ? ALL_ROWS : limits[0];
    }

    public static Node of(Op.Input input) {
        return new Node(input, input.type(), List.of());
    }

    public Op op() {
        return op;
    }

    public IntType type() {
        return type;
    }

    public List<Node> operands() {
        return operands;
    }

    /** Whether this has a value for each row, rather than a single one. */
    public boolean perRow() {
        return perRow;
    }

    /** A column has this many rows, or those of the run if they are fewer. */
    public long limit() {
        return limit;
    }

    /** The same operation on other operands, which have the types of the present ones and are per-row alike. */
    public Node withOperands(List<Node> replacements) {
        return replacements.equals(operands) ? this : new Node(op, type, replacements);
    }

    /** Whether this is a loop or branch that cannot run on one chunk of the rows at a time. */
    public boolean needsAllRows() {
        return op instanceof Op.Region region
                && ((perRow && !results().stream().allMatch(Node::perRow))
                        || region.bodies().stream()
                                .flatMap(body -> inOrder(body).stream())
                                .anyMatch(node -> node.op instanceof Op.Reduce || node.needsAllRows()));
    }

    /** The nodes that the roots need, each once and after its operands. Bodies are not entered. */
    public static List<Node> inOrder(Collection<Node> roots) {
        List<Node> order = new ArrayList<>();
        Set<Node> opened = new HashSet<>();
        Set<Node> done = new HashSet<>();
        // No recursion: an unrolled Java loop makes a chain as long as it likes.
        Deque<Node> stack = new ArrayDeque<>(roots);
        while (!stack.isEmpty()) {
            Node node = stack.getFirst();
            if (opened.add(node)) {
                node.operands.reversed().forEach(stack::addFirst);
            } else if (done.add(stack.removeFirst())) {
                order.add(node);
            }
        }
        return order;
    }

    private List<Node> results() {
        return ((Op.Region) op).bodies().getFirst();
    }

    private static boolean anyPerRow(List<Node> nodes) {
        return nodes.stream().anyMatch(Node::perRow);
    }
}
