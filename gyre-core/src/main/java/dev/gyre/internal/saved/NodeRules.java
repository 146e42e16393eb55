package dev.gyre.internal.saved;

import dev.gyre.IntType;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/** Which inputs and nodes tracing could have made. */
final class NodeRules {
    private NodeRules() {}

    static boolean allows(Op.Input input) {
        IntType type = input.type();
        boolean own = !input.name().startsWith(Op.Input.RESERVED);
        return switch (input.kind()) {
            case COLUMN, SINGLE -> own;
            case CLEAR_SINGLE, ARRAY -> own && !type.isBoolean();
            case SCALAR -> own && type.equals(IntType.INT64);
            case ROW_INDEX -> !type.isBoolean() && !type.isSigned() && input.equals(Op.Input.rowIndex(type));
        };
    }

    /** The operands, and the nodes of a region's bodies, have passed already. */
    static boolean allows(Op op, IntType type, List<Node> operands, boolean inBody) {
        if (!(op instanceof Op.Result) && operands.stream().anyMatch(operand -> operand.op() instanceof Op.Region)) {
            return false;
        }
        List<IntType> types = operands.stream().map(Node::type).toList();
        boolean integer = !type.isBoolean();
        boolean ofInteger = types.size() == 1 && !types.getFirst().isBoolean();
        boolean ofLikeColumn =
                types.equals(List.of(type)) && operands.getFirst().perRow();
        return switch (op) {
            case Op.Input input ->
                !inBody
                        && types.isEmpty()
                        && type.equals(input.type())
                        && input.kind() != Op.Input.Kind.ARRAY
                        && input.kind() != Op.Input.Kind.SCALAR;
            case Op.Parameter _ -> inBody && types.isEmpty();
            case Op.Constant(BigInteger value) -> types.isEmpty() && type.contains(value);
            case Op.Broadcast _ -> types.equals(List.of(type)) && !ofLikeColumn;
            case Op.Cast _ -> integer && (ofInteger || (types.size() == 1 && type.contains(BigInteger.ONE)));
            case Op.Unary unary ->
                switch (unary) {
                    case NOT -> types.equals(List.of(type));
                    case ABS -> integer && types.equals(List.of(type));
                    case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> ofInteger && type.equals(IntType.UINT32);
                };
            case Op.Binary binary -> types.size() == 2 && allows(binary, type, types.get(0), types.get(1));
            case Op.Select _ -> types.equals(List.of(IntType.BOOLEAN, type, type));
            case Op.Table(List<BigInteger> entries) ->
                integer && ofInteger && entries.stream().allMatch(type::contains);
            case Op.Pick _ ->
                integer
                        && types.size() > 1
                        && types.size() - 1 <= Op.Pick.MAX_ENTRIES
                        && !types.getFirst().isBoolean()
                        && types.stream().skip(1).allMatch(type::equals);
            case Op.PickFromArray(Op.Input array) -> ofInteger && holds(array, type);
            case Op.Element element -> types.isEmpty() && holds(element.array(), type);
            case Op.Load _ -> integer && types.isEmpty();
            case Op.Reduce reduce -> ofLikeColumn && (integer || reduce != Op.Reduce.SUM);
            case Op.Sort _ ->
                types.size() == 2
                        && !types.getFirst().isBoolean()
                        && types.getLast().equals(type)
                        && operands.stream().allMatch(Node::perRow);
            case Op.PrefixSum _ -> integer && ofLikeColumn;
            case Op.FirstRows _ ->
                ofLikeColumn
                        && (operands.getFirst().op() instanceof Op.Broadcast
                                || (operands.getFirst().op() instanceof Op.Input(var _, var _, var kind)
                                        && kind == Op.Input.Kind.ROW_INDEX));
            case Op.Region region -> !integer && allows(region, operands);
            case Op.Result(int index) ->
                types.size() == 1
                        && operands.getFirst().op() instanceof Op.Region region
                        && index < region.bodies().getFirst().size()
                        && type.equals(region.bodies().getFirst().get(index).type());
        };
    }

    private static boolean holds(Op.Input array, IntType type) {
        return array.kind() == Op.Input.Kind.ARRAY && array.type().equals(type);
    }

    private static boolean allows(Op.Binary op, IntType type, IntType a, IntType b) {
        boolean integers = !a.isBoolean() && !b.isBoolean();
        return switch (op) {
            case AND, XOR -> a.equals(b) && type.equals(a);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MIN, MAX, OR -> integers && a.equals(b) && type.equals(a);
            case SHIFT_LEFT, SHIFT_RIGHT, ROTATE_LEFT, ROTATE_RIGHT -> integers && type.equals(a);
            case EQ, LT, ADD_OVERFLOWS, SUBTRACT_OVERFLOWS, MULTIPLY_OVERFLOWS ->
                integers && a.equals(b) && type.isBoolean();
        };
    }

    private static boolean allows(Op.Region region, List<Node> operands) {
        List<Node> state = region instanceof Op.Loop loop ? loop.next() : List.of();
        List<Node> first = region.bodies().getFirst();
        List<Node> last = region.bodies().getLast();
        // A loop's state may start as a single value, and be a column from then on.
        return first.size() == last.size()
                && IntStream.range(0, first.size()).allMatch(i -> alike(first.get(i), last.get(i)))
                && state.size() <= operands.size()
                && IntStream.range(0, state.size())
                        .allMatch(
                                i -> state.get(i).type().equals(operands.get(i).type())
                                        && (state.get(i).perRow()
                                                || !operands.get(i).perRow()))
                && region.bodies().stream()
                        .flatMap(body -> Node.inOrder(body).stream())
                        .allMatch(node -> !(node.op() instanceof Op.Parameter(int index, var _))
                                || (index < operands.size()
                                        && alike(node, (index < state.size() ? state : operands).get(index))));
    }

    private static boolean alike(Node a, Node b) {
        return a.type().equals(b.type()) && a.perRow() == b.perRow();
    }
}
