package dev.gyre.internal.program;

import dev.gyre.IntType;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/** What a network computes on one pair of rows. Inputs and outputs are named by {@link #name}. */
final class PairGraphs {
    private PairGraphs() {}

    /** A column of the pair's first row, side 0, or of its second. */
    static String name(int side, int column) {
        return "#pair " + side + " " + column;
    }

    /**
     * Puts the row with the smaller key first, or if {@code descending} the larger.
     *
     * @param types the key's, and if there are more, last that of a number which settles ties
     */
    static Graph exchange(List<IntType> types, boolean descending, boolean keepsBoth) {
        List<Node> first = row(0, types);
        List<Node> second = row(1, types);
        Node swap = descending ? less(first, second) : less(second, first);
        SequencedMap<String, Node> outputs = new LinkedHashMap<>();
        for (int i = 0; i < types.size(); i++) {
            outputs.put(name(0, i), node(new Op.Select(), types.get(i), swap, second.get(i), first.get(i)));
            if (keepsBoth) {
                outputs.put(name(1, i), node(new Op.Select(), types.get(i), swap, first.get(i), second.get(i)));
            }
        }
        return graph(first, second, outputs);
    }

    /** Adds the second row to the first. Each is a sum of at most so many values of {@code column}. */
    static Graph addition(Node column, long firstTerms, long secondTerms) {
        List<Node> first = row(0, List.of(column.type()));
        List<Node> second = row(1, List.of(column.type()));
        SequencedMap<String, Node> outputs = new LinkedHashMap<>();
        outputs.put(
                name(0, 0),
                node(
                        Op.Binary.ADD,
                        column.type(),
                        narrowed(first.getFirst(), column, firstTerms),
                        narrowed(second.getFirst(), column, secondTerms)));
        return graph(first, second, outputs);
    }

    /** The bits that number so many things, in whole blocks. */
    static int bitsFor(long count) {
        return 2 * Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, count) - 1), 2);
    }

    /** Tells the compiler that a sum of a few values, which were cast from a narrow type, has nothing in its high blocks. */
    private static Node narrowed(Node sum, Node column, long terms) {
        IntType source =
                column.op() instanceof Op.Cast ? column.operands().getFirst().type() : column.type();
        int bits = 2 * source.blocks() + bitsFor(terms);
        return bits >= sum.type().bits() ? sum : cast(cast(sum, withBits(source, bits)), sum.type());
    }

    private static Node less(List<Node> a, List<Node> b) {
        Node keys = test(Op.Binary.LT, a.getFirst(), b.getFirst());
        if (a.size() == 1) {
            return keys;
        }
        if (a.getFirst().type().bits() + a.getLast().type().bits() <= IntType.MAX_BITS) {
            return test(Op.Binary.LT, joined(a), joined(b));
        }
        return node(
                new Op.Select(),
                IntType.BOOLEAN,
                test(Op.Binary.EQ, a.getFirst(), b.getFirst()),
                test(Op.Binary.LT, a.getLast(), b.getLast()),
                keys);
    }

    /** The key in the high blocks and the number in the low ones, which takes no bootstrap. */
    private static Node joined(List<Node> row) {
        int shift = row.getLast().type().bits();
        IntType key = row.getFirst().type();
        IntType both = withBits(key, key.bits() + shift);
        Node amount = node(new Op.Constant(BigInteger.valueOf(shift)), IntType.UINT8);
        return node(
                Op.Binary.OR,
                both,
                node(Op.Binary.SHIFT_LEFT, both, cast(row.getFirst(), both), amount),
                cast(row.getLast(), both));
    }

    private static List<Node> row(int side, List<IntType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> Node.of(new Op.Input(name(side, i), types.get(i), Op.Input.Kind.COLUMN)))
                .toList();
    }

    private static Graph graph(List<Node> first, List<Node> second, SequencedMap<String, Node> outputs) {
        List<Node> inputs = new ArrayList<>(first);
        inputs.addAll(second);
        return new Graph(inputs.stream().map(input -> (Op.Input) input.op()).toList(), outputs);
    }

    private static IntType withBits(IntType type, int bits) {
        return type.isSigned() ? IntType.signed(bits) : IntType.unsigned(bits);
    }

    private static Node cast(Node value, IntType type) {
        return node(new Op.Cast(), type, value);
    }

    private static Node test(Op op, Node a, Node b) {
        return node(op, IntType.BOOLEAN, a, b);
    }

    private static Node node(Op op, IntType type, Node... operands) {
        return new Node(op, type, List.of(operands));
    }
}
