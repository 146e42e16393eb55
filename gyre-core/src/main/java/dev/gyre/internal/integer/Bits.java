package dev.gyre.internal.integer;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Moves and combines bits: casts, fields, and the bitwise operations. A digit that stays whole costs nothing. */
public final class Bits {
    private record Bit(Block digit, int position) {
        static final Bit ZERO = new Bit(Block.ZERO, 0);

        int of(int value) {
            return (value >> position) & 1;
        }
    }

    private Bits() {}

    /** Wraps a word to a type. */
    public static Word cast(Circuit circuit, Word word, IntType type) {
        return word.range().fits(type) ? word : Word.of(field(circuit, word, 0, type.bits()), type);
    }

    /** All digits of a value of a type, each with at most one bootstrap's noise. */
    public static List<Block> cleanDigits(Circuit circuit, Word word, IntType type) {
        return field(circuit, word, 0, type.bits()).stream().map(circuit::clean).toList();
    }

    public static Word not(Circuit circuit, Word word, IntType type) {
        int bits = type.isSigned() ? Math.min(type.bits(), word.bits() + (word.signed() ? 0 : 1)) : type.bits();
        List<Block> digits = field(circuit, word, 0, bits);
        return Word.of(
                IntStream.range(0, digits.size())
                        .mapToObj(i -> digits.get(i).from(2 * i + 1 == bits ? 1 : 3))
                        .toList(),
                bits,
                type.isSigned());
    }

    public static Word and(Circuit circuit, Word a, Word b) {
        return combine(circuit, a, b, (x, y) -> x & y);
    }

    public static Word or(Circuit circuit, Word a, Word b) {
        return combine(circuit, a, b, (x, y) -> x | y);
    }

    public static Word xor(Circuit circuit, Word a, Word b) {
        return combine(circuit, a, b, (x, y) -> x ^ y);
    }

    /** Digits that hold {@code count} bits from bit {@code first}. Bits below 0 are zeros, and the sign goes on above. */
    static List<Block> field(Circuit circuit, Word word, int first, int count) {
        return gather(circuit, word, count, i -> first + i);
    }

    /** Digits whose bit i is bit {@code position(i)} of the word. */
    static List<Block> gather(Circuit circuit, Word word, int count, IntUnaryOperator position) {
        return IntStream.range(0, Word.digitsFor(count))
                .mapToObj(i -> join(
                        circuit,
                        locate(word, position.applyAsInt(2 * i)),
                        2 * i + 1 < count ? locate(word, position.applyAsInt(2 * i + 1)) : Bit.ZERO))
                .toList();
    }

    static Block bit(Circuit circuit, Word word, int position) {
        return field(circuit, word, position, 1).getFirst();
    }

    /** 1 where the word is negative. */
    static Block sign(Circuit circuit, Word word) {
        return bit(circuit, word, word.bits());
    }

    private static Word combine(Circuit circuit, Word a, Word b, IntBinaryOperator operator) {
        WordFormat format = WordFormat.common(a, b);
        List<Block> x = format.digitsOf(circuit, a);
        List<Block> y = format.digitsOf(circuit, b);
        return format.word(IntStream.range(0, format.digits())
                .mapToObj(i -> circuit.lookup(x.get(i), y.get(i), operator))
                .toList());
    }

    private static Bit locate(Word word, int position) {
        if (position < 0 || (position >= word.bits() && !word.signed())) {
            return Bit.ZERO;
        }
        int at = Math.min(position, word.bits() - 1);
        Block digit = word.digits().get(at / 2);
        return at % 2 == 1 && digit.hi() < 2 ? Bit.ZERO : new Bit(digit, at % 2);
    }

    private static Block join(Circuit circuit, Bit low, Bit high) {
        Block digit = low.digit();
        if (low.position() == 0 && high.equals(digit.hi() < 2 ? Bit.ZERO : new Bit(digit, 1))) {
            return digit;
        }
        return circuit.lookup(high.digit(), digit, (h, l) -> 2 * high.of(h) + low.of(l));
    }
}
