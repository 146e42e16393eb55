package dev.gyre.internal.integer;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** Counts of ones and zeros, four bits to a lookup. */
public final class BitCounts {
    /** Up to four bits of a word. */
    private record Nibble(Block high, Block low, int bits) {
        Block lookup(Circuit circuit, IntUnaryOperator function) {
            return circuit.lookup(high, low, (h, l) -> function.applyAsInt(4 * h + l));
        }
    }

    private BitCounts() {}

    public static Sum ones(Circuit circuit, Word word, IntType type) {
        return nibbles(circuit, word, type).stream()
                .map(nibble -> Sum.of(nibble.lookup(circuit, Integer::bitCount)))
                .reduce(Sum::plus)
                .orElseThrow();
    }

    public static Sum leadingZeros(Circuit circuit, Word word, IntType type) {
        return zeros(
                circuit,
                nibbles(circuit, word, type).reversed(),
                (value, bits) -> Integer.numberOfLeadingZeros(value) - (Integer.SIZE - bits));
    }

    public static Sum trailingZeros(Circuit circuit, Word word, IntType type) {
        return zeros(
                circuit,
                nibbles(circuit, word, type),
                (value, bits) -> Math.min(bits, Integer.numberOfTrailingZeros(value)));
    }

    /** A nibble's own run of zeros counts if all nibbles before it are zero. */
    private static Sum zeros(Circuit circuit, List<Nibble> nibbles, IntBinaryOperator run) {
        Sum total = Sum.of(Word.ZERO);
        List<Block> zeroSoFar = new ArrayList<>();
        for (Nibble nibble : nibbles) {
            Block own = nibble.lookup(circuit, value -> run.applyAsInt(value, nibble.bits()));
            total = total.plus(Sum.of(circuit.lookup(Conjunction.all(circuit, zeroSoFar), own, (c, v) -> c * v)));
            zeroSoFar.add(nibble.lookup(circuit, value -> value == 0 ? 1 : 0));
        }
        return total;
    }

    private static List<Nibble> nibbles(Circuit circuit, Word word, IntType type) {
        List<Block> digits = Bits.field(circuit, word, 0, type.bits());
        List<Nibble> nibbles = new ArrayList<>();
        for (int i = 0; i < digits.size(); i += 2) {
            Block high = i + 1 < digits.size() ? digits.get(i + 1) : Block.ZERO;
            nibbles.add(new Nibble(high, digits.get(i), Math.min(4, type.bits() - 2 * i)));
        }
        return nibbles;
    }
}
