package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.math.BigInteger;
import java.util.List;
import java.util.function.IntBinaryOperator;

/**
 * Puts the products of all pairs of digits on a heap.
 *
 * <p>A product xy runs from 0 to 9, and the plain way splits it into two digits with two bootstraps. But xy − g(x) −
 * h(y) takes only seven values if g and h are roughly 3x/2, so one bootstrap gives it, and two of them add up in the
 * next. The heap gets g and h back, and there are two ways to make that cheap:
 *
 * <ul>
 *   <li>g(x) = 3·[x ≥ 2], or 4·[x ≥ 2] against the lowest digit of the other factor. Along a row, 4 + 3·4 + 3·4² + …
 *       is one power of 4: a single bit to add, which a wrapping product even drops.
 *   <li>g(x) = x, which needs no bootstrap, and is better when the other factor has only a digit or two.
 * </ul>
 */
final class PartialProducts {
    /** With fewer pairs than this in a whole product, giving g and h back costs more than centring saves. */
    private static final int MIN_CENTRED_PAIRS = 12;

    private static final int MAX_LINEAR_DIGITS = 2;

    /** The clean digits of a factor. Those from {@code from} below {@code to} are unsigned, and can reach 2. */
    private record Factor(Word word, List<Block> digits, boolean signed, int from, int to) {
        static Factor of(Circuit circuit, Word word, int bits) {
            List<Block> digits = word.digits().stream()
                    .limit(Word.digitsFor(bits))
                    .map(circuit::clean)
                    .toList();
            boolean signed = word.signed() && word.bits() < bits;
            int end = digits.size() - (signed ? 1 : 0);
            int from = 0;
            while (from < end && !isFull(digits.get(from))) {
                from++;
            }
            int to = from;
            while (to < end && isFull(digits.get(to))) {
                to++;
            }
            return new Factor(word, digits, signed, from, to);
        }

        private static boolean isFull(Block digit) {
            return !digit.isConstant() && digit.hi() >= 2;
        }

        int length() {
            return to - from;
        }

        boolean covers(int index) {
            return index >= from && index < to;
        }

        int value(int index, int digit) {
            return signed ? word.valueOfDigit(index, digit) : digit;
        }
    }

    /** g(x) = weight·[x ≥ 2], or x for a weight of 0. */
    private record Centre(int weight) {
        int of(int digit) {
            return weight == 0 ? digit : weight * (digit >> 1);
        }
    }

    private final Circuit circuit;
    private final Heap heap;
    private final int columns;

    private PartialProducts(Circuit circuit, Heap heap) {
        this.circuit = circuit;
        this.heap = heap;
        columns = Word.digitsFor(heap.bits());
    }

    /** Adds {@code sign} · a · b to the heap. */
    static void add(Circuit circuit, Heap heap, Word a, Word b, BigInteger sign) {
        if (a.isConstant() || b.isConstant()) {
            heap.add(
                    a.isConstant() ? b : a,
                    sign.multiply((a.isConstant() ? a : b).range().lo()));
        } else {
            new PartialProducts(circuit, heap)
                    .multiply(Factor.of(circuit, a, heap.bits()), Factor.of(circuit, b, heap.bits()), sign);
        }
    }

    private void multiply(Factor a, Factor b, BigInteger sign) {
        boolean centred = a.length() * b.length() >= MIN_CENTRED_PAIRS || Math.min(a.to(), b.to()) >= columns;
        for (int i = 0; i < a.digits().size(); i++) {
            for (int j = 0; j < b.digits().size() && i + j < columns; j++) {
                BigInteger weight = sign.shiftLeft(2 * (i + j));
                if (centred && a.covers(i) && b.covers(j)) {
                    addCentred(a, i, b, j, weight);
                } else {
                    addPlain(a, i, b, j, weight);
                }
            }
        }
    }

    private void addCentred(Factor a, int i, Factor b, int j, BigInteger weight) {
        Block x = a.digits().get(i);
        Block y = b.digits().get(j);
        Centre g = centre(i, b, j);
        Centre h = centre(j, a, i);
        addPair(x, y, i + j, (u, v) -> u * v - g.of(u) - h.of(v), weight);
        giveBack(x, g, weight);
        giveBack(y, h, weight);
    }

    /** The centre for digit {@code index} of one factor, against digit {@code at} of the other. */
    private Centre centre(int index, Factor other, int at) {
        boolean wrapsAway = index + other.to() >= columns;
        return new Centre(other.length() <= MAX_LINEAR_DIGITS && !wrapsAway ? 0 : at == other.from() ? 4 : 3);
    }

    private void giveBack(Block digit, Centre centre, BigInteger weight) {
        if (centre.weight() == 0) {
            heap.add(digit, weight);
        } else {
            heap.add(circuit.lookup(digit, v -> v >> 1), weight.multiply(BigInteger.valueOf(centre.weight())));
        }
    }

    private void addPlain(Factor a, int i, Factor b, int j, BigInteger weight) {
        addPair(a.digits().get(i), b.digits().get(j), i + j, (u, v) -> a.value(i, u) * b.value(j, v), weight);
    }

    /** Adds a function of two digits, as one block if it is narrow enough, and otherwise as two. */
    private void addPair(Block x, Block y, int column, IntBinaryOperator function, BigInteger weight) {
        Block whole = circuit.lookup(x, y, function);
        if (whole.spread() <= (column == columns - 1 ? 3 : Heap.MAX_SPREAD)) {
            heap.add(whole, weight);
        } else {
            // These fuse with the lookup above, which is then dead.
            heap.add(circuit.lookup(whole, v -> v & 3), weight);
            heap.add(circuit.lookup(whole, v -> v >> 2), weight.shiftLeft(2));
        }
    }
}
