package dev.gyre.internal.integer;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.math.BigInteger;
import java.util.function.BiFunction;

/** Shifts and rotations. By an encrypted amount they are barrel shifters: one selection for each bit of it. */
public final class Shifts {
    private Shifts() {}

    /** The amount is not negative. */
    public static Word left(Circuit circuit, Word word, Word amount, IntType type) {
        return barrel(circuit, word, amount, type, (value, by) -> left(circuit, value, by, type));
    }

    /** The amount is not negative. */
    public static Word right(Circuit circuit, Word word, Word amount, IntType type) {
        return barrel(circuit, word, amount, type, (value, by) -> right(circuit, value, by));
    }

    /** Rotates left for a direction of 1, and right for −1. */
    public static Word rotate(Circuit circuit, Word word, Word amount, int direction, IntType type) {
        BigInteger sign = BigInteger.valueOf(direction);
        if (amount.isConstant()) {
            return rotateLeft(circuit, word, amount.range().lo().multiply(sign), type);
        }
        Word turns = shortened(circuit, amount, type.bits());
        Word result = word;
        for (int k = 0; k < turns.bits(); k++) {
            BigInteger weight = (turns.signed() && k == turns.bits() - 1 ? sign.negate() : sign).shiftLeft(k);
            result = Multiplexer.select(
                    circuit, Bits.bit(circuit, turns, k), rotateLeft(circuit, result, weight, type), result);
        }
        return result;
    }

    /**
     * A word of few bits that is congruent to the amount, made by reducing the weight of each digit. Unless the modulus
     * is a power of two, every bit of an amount costs a selection.
     */
    private static Word shortened(Circuit circuit, Word amount, int modulus) {
        int top = amount.digits().size() - 1;
        Sum total = Sum.of(Word.ZERO);
        for (int i = 0; i <= top; i++) {
            Word digit = i == top
                    ? right(circuit, amount, 2 * top)
                    : Word.of(amount.digits().get(i));
            BigInteger weight = BigInteger.ONE.shiftLeft(2 * i).mod(BigInteger.valueOf(modulus));
            total = total.plus(Sum.product(digit, Word.of(weight)));
        }
        Word shorter = total.exact(circuit);
        return Integer.bitCount(modulus) > 1 && shorter.bits() < amount.bits() ? shorter : amount;
    }

    /** The exact word · 2<sup>amount</sup>. */
    static Word left(Circuit circuit, Word word, int amount) {
        int bits = word.bits() + amount;
        return Word.of(Bits.field(circuit, word, -amount, bits), bits, word.signed())
                .within(word.range().shiftLeft(amount));
    }

    /** ⌊word / 2<sup>amount</sup>⌋. */
    static Word right(Circuit circuit, Word word, int amount) {
        int bits = Math.max(1, word.bits() - amount);
        return Word.of(Bits.field(circuit, word, amount, bits), bits, word.signed())
                .within(word.range().shiftLeft(-amount));
    }

    private static Word left(Circuit circuit, Word word, int amount, IntType type) {
        return word.range().shiftLeft(amount).fits(type)
                ? left(circuit, word, amount)
                : Word.of(Bits.field(circuit, word, -amount, type.bits()), type);
    }

    private static Word rotateLeft(Circuit circuit, Word word, BigInteger amount, IntType type) {
        int by = amount.mod(BigInteger.valueOf(type.bits())).intValueExact();
        return by == 0
                ? word
                : Word.of(Bits.gather(circuit, word, type.bits(), i -> Math.floorMod(i - by, type.bits())), type);
    }

    private static Word barrel(
            Circuit circuit, Word word, Word amount, IntType type, BiFunction<Word, Integer, Word> shift) {
        if (amount.isConstant()) {
            return shift.apply(
                    word,
                    amount.range().lo().min(BigInteger.valueOf(type.bits())).intValueExact());
        }
        Word result = word;
        int stage = 0;
        for (; 1 << stage < type.bits(); stage++) {
            result = Multiplexer.select(
                    circuit, Bits.bit(circuit, amount, stage), shift.apply(result, 1 << stage), result);
        }
        Block small = WordComparisons.equal(circuit, right(circuit, amount, stage), Word.ZERO);
        return Multiplexer.select(circuit, small, result, shift.apply(word, type.bits()));
    }
}
