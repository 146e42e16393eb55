package dev.gyre.internal.integer;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;

/** Comparisons: a bootstrap a digit between two encrypted words, and about two for three digits against a constant. */
public final class WordComparisons {
    /** One digit of each word. {@code signBit} is set in the top digit of signed words, and 0 otherwise. */
    private record Position(Block a, Block b, int signBit) {
        int excess(int x, int y) {
            return (y ^ signBit) - (x ^ signBit);
        }

        /** Whether only one side varies, and is clean enough to be packed. */
        boolean isPackable() {
            return a.noise() + b.noise() == 1;
        }

        Block variable() {
            return a.isConstant() ? b : a;
        }

        int excessAt(int variable) {
            return a.isConstant() ? excess(a.lo(), variable) : excess(variable, b.lo());
        }
    }

    private WordComparisons() {}

    public static Block lessThan(Circuit circuit, Word a, Word b) {
        if (a.range().hi().compareTo(b.range().lo()) < 0) {
            return Block.ONE;
        }
        if (a.range().lo().compareTo(b.range().hi()) >= 0) {
            return Block.ZERO;
        }
        return Carries.out(circuit, excesses(circuit, a, b, true));
    }

    public static Block equal(Circuit circuit, Word a, Word b) {
        if (!a.range().meets(b.range())) {
            return Block.ZERO;
        }
        List<Block> excesses = excesses(circuit, a, b, false);
        boolean tree = circuit.fewestLayers(excesses);
        List<Block> flags = new ArrayList<>();
        List<Block> chained = new ArrayList<>();
        for (Block excess : excesses) {
            Block zero = circuit.lookup(excess, v -> v == 0 ? 1 : 0);
            // A test that costs a bootstrap of its own can take the answer so far along.
            if (tree || zero.depth() <= excess.depth()) {
                flags.add(zero);
            } else {
                chained.add(excess);
            }
        }
        Block equal = Conjunction.all(circuit, flags);
        for (Block excess : chained) {
            equal = circuit.lookup(equal, excess, (soFar, v) -> v == 0 ? soFar : 0);
        }
        return equal;
    }

    /** Whether the exact value of a sum lies outside a type. */
    public static Block overflows(Circuit circuit, Sum sum, IntType type) {
        Word exact = sum.exact(circuit);
        return Conjunction.all(
                        circuit,
                        List.of(
                                lessThan(circuit, exact, Word.of(type.min())).from(1),
                                lessThan(circuit, Word.of(type.max()), exact).from(1)))
                .from(1);
    }

    /** From the lowest digits up, blocks that have the sign of b − a on one or two digits each. */
    private static List<Block> excesses(Circuit circuit, Word a, Word b, boolean ordered) {
        WordFormat format = WordFormat.common(a, b);
        List<Block> x = format.digitsOf(circuit, a);
        List<Block> y = format.digitsOf(circuit, b);
        List<Position> positions = new ArrayList<>();
        for (int i = 0; i < format.digits(); i++) {
            boolean sign = ordered && format.signed() && i == format.digits() - 1;
            if (!x.get(i).equals(y.get(i))) {
                positions.add(new Position(x.get(i), y.get(i), sign ? 1 << ((format.bits() - 1) % 2) : 0));
            }
        }
        List<Block> excesses = new ArrayList<>();
        for (int i = 0; i < positions.size(); ) {
            Position low = positions.get(i++);
            if (i < positions.size() && low.isPackable() && positions.get(i).isPackable()) {
                Position high = positions.get(i++);
                IntBinaryOperator excess = (h, l) -> Integer.signum(4 * high.excessAt(h) + low.excessAt(l));
                excesses.add(circuit.lookup(high.variable(), low.variable(), excess));
            } else if (low.signBit() != 0) {
                excesses.add(circuit.lookup(low.a(), low.b(), (u, v) -> Integer.signum(low.excess(u, v))));
            } else {
                excesses.add(Multiplexer.difference(circuit, low.b(), low.a()));
            }
        }
        return excesses;
    }
}
