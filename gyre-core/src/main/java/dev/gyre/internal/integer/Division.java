package dev.gyre.internal.integer;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Division rounded towards zero, on magnitudes. A zero divisor gives a quotient of all ones, and keeps the dividend. */
public final class Division {
    private record Result(Word quotient, Word remainder) {}

    /** How many times something was subtracted, and what that left. */
    private record Step(Block times, Word rest) {}

    private Division() {}

    public static Word quotient(Circuit circuit, Word a, Word b, IntType type) {
        Word ones = Word.of(type.wrap(BigInteger.ONE.negate()));
        if (b.isZero()) {
            return ones;
        }
        Block negative = circuit.lookup(Bits.sign(circuit, a), Bits.sign(circuit, b), (x, y) -> x ^ y);
        Word magnitude = divide(circuit, abs(circuit, a), abs(circuit, b)).quotient();
        Word quotient = Bits.cast(circuit, negateIf(circuit, negative, magnitude), type);
        // Long division by zero gives all ones by itself, but only as many as the dividend has bits.
        return !type.isSigned() && a.bits() == type.bits()
                ? quotient
                : Multiplexer.select(circuit, isZero(circuit, b), ones, quotient);
    }

    public static Word remainder(Circuit circuit, Word a, Word b) {
        if (b.isZero()) {
            return a;
        }
        Word magnitude = divide(circuit, abs(circuit, a), abs(circuit, b)).remainder();
        return negateIf(circuit, Bits.sign(circuit, a), magnitude)
                .within(a.range().hull(Word.ZERO.range()));
    }

    /** The exact absolute value. */
    public static Word abs(Circuit circuit, Word word) {
        WordRange range = word.range();
        return negateIf(circuit, Bits.sign(circuit, word), word)
                .within(new WordRange(BigInteger.ZERO, range.hi().max(range.lo().negate())));
    }

    /** (x xor −c) + c. */
    private static Word negateIf(Circuit circuit, Block flag, Word word) {
        if (flag.hi() == 0) {
            return word;
        }
        Word flipped = Bits.xor(circuit, word, Word.of(List.of(flag), 1, true));
        return Sum.of(flipped)
                .plus(Sum.of(flag))
                .within(circuit, word.range().hull(word.range().negate()));
    }

    private static Result divide(Circuit circuit, Word a, Word b) {
        return b.isConstant() ? byConstant(circuit, a, b) : byLongDivision(circuit, a, b);
    }

    /**
     * Multiplies by m = ⌈2ˢ/d⌉ and drops s bits. That is exact once (m·d − 2ˢ)·a &lt; 2ˢ, since the error is then
     * below 1/d.
     */
    private static Result byConstant(Circuit circuit, Word a, Word divisor) {
        BigInteger d = divisor.range().lo();
        for (int shift = 0; ; shift += 2) {
            BigInteger scale = BigInteger.ONE.shiftLeft(shift);
            BigInteger m = scale.add(d).subtract(BigInteger.ONE).divide(d);
            if (m.multiply(d).subtract(scale).multiply(a.range().hi()).compareTo(scale) < 0) {
                Word quotient = d.bitCount() == 1
                        ? Shifts.right(circuit, a, d.getLowestSetBit())
                        : Shifts.right(circuit, Sum.product(a, Word.of(m)).exact(circuit), shift);
                Word remainder = d.bitCount() == 1
                        ? Bits.and(circuit, a, Word.of(d.subtract(BigInteger.ONE)))
                        : Sum.of(a)
                                .minus(Sum.product(quotient, divisor))
                                .within(circuit, new WordRange(BigInteger.ZERO, d.subtract(BigInteger.ONE)));
                return new Result(quotient, remainder);
            }
        }
    }

    /**
     * Restoring division: bring a digit down, and subtract the largest multiple of b that fits. Trying 2b and then b
     * takes the fewest bootstraps; trying b, 2b and 3b at once takes the fewest layers.
     */
    private static Result byLongDivision(Circuit circuit, Word a, Word b) {
        boolean atOnce = circuit.fewestLayers(
                Stream.concat(a.digits().stream(), b.digits().stream()).toList());
        List<List<Word>> multiples = new ArrayList<>();
        multiples.add(clipped(circuit, b));
        multiples.add(clipped(circuit, Shifts.left(circuit, b, 1)));
        if (atOnce) {
            multiples.add(clipped(
                    circuit, Sum.product(b, Word.of(BigInteger.valueOf(3))).exact(circuit)));
        }
        List<Block> quotient = new ArrayList<>();
        List<Block> rest = new ArrayList<>();
        for (int i = a.digits().size() - 1; i >= 0; i--) {
            rest.addFirst(a.digits().get(i));
            int length = rest.size();
            List<Word> subtrahends = multiples.stream()
                    .limit(2 * i + 1 == a.bits() ? 1 : 3)
                    .map(clips -> clips.get(Math.min(length, clips.size() - 1)))
                    .toList();
            Word partial = Word.of(rest, 2 * length, false);
            Step step = atOnce ? allAtOnce(circuit, partial, subtrahends) : inTurn(circuit, partial, subtrahends);
            quotient.addFirst(step.times());
            // The rest is now below the divisor, so it needs no more digits than that has.
            rest = new ArrayList<>(Bits.field(
                    circuit, step.rest(), 0, 2 * Math.min(length, b.digits().size())));
        }
        Word remainder = Word.of(rest, 2 * rest.size(), false);
        if (rest.size() < a.digits().size()) {
            remainder = Multiplexer.select(circuit, isZero(circuit, b), a, remainder);
        }
        return new Result(
                Word.of(quotient, a.bits(), false),
                remainder.within(new WordRange(BigInteger.ZERO, a.range().hi())));
    }

    private static Step inTurn(Circuit circuit, Word partial, List<Word> subtrahends) {
        Block times = Block.ZERO;
        Word rest = partial;
        for (int k = subtrahends.size(); k > 0; k--) {
            Step trial = attempt(circuit, rest, subtrahends.get(k - 1));
            rest = Multiplexer.select(circuit, trial.times(), trial.rest(), rest);
            times = times.plus(trial.times().times(k));
        }
        return new Step(times, rest);
    }

    /** If a multiple fits then so do the smaller ones, and the one to take is the last that does. */
    private static Step allAtOnce(Circuit circuit, Word partial, List<Word> subtrahends) {
        List<Word> rests = new ArrayList<>(List.of(partial));
        List<Block> isLast = new ArrayList<>();
        Block times = Block.ZERO;
        Block fits = Block.ONE;
        for (Word subtrahend : subtrahends) {
            Step trial = attempt(circuit, partial, subtrahend);
            rests.add(trial.rest());
            isLast.add(fits.plus(trial.times().times(-1)).within(0, 1));
            fits = trial.times();
            times = times.plus(fits);
        }
        isLast.add(fits);
        return new Step(times, Multiplexer.oneOf(circuit, isLast, rests));
    }

    /** Subtracts once. If that goes below zero, {@code times} is 0 and the rest means nothing. */
    private static Step attempt(Circuit circuit, Word partial, Word subtrahend) {
        Word difference = Sum.of(partial).minus(Sum.of(subtrahend)).exact(circuit);
        return new Step(
                circuit.clean(Bits.sign(circuit, difference).from(1)),
                Word.of(Bits.field(circuit, difference, 0, partial.bits()), partial.bits(), false));
    }

    /**
     * Entry n is the word's low n digits, and above them one bit for whether any other is set. Against a number of n
     * digits it compares as the whole word does, so the early steps of a division are short.
     */
    private static List<Word> clipped(Circuit circuit, Word word) {
        List<Word> clips = new ArrayList<>(List.of(word));
        List<Block> digits = word.digits().stream().map(circuit::clean).toList();
        Block any = Block.ZERO;
        for (int n = digits.size() - 1; n >= 0; n--) {
            any = circuit.lookup(any, digits.get(n), (above, digit) -> above + digit > 0 ? 1 : 0);
            List<Block> clip = new ArrayList<>(digits.subList(0, n));
            clip.add(any);
            clips.addFirst(Word.of(clip, 2 * n + 1, false));
        }
        return clips;
    }

    private static Block isZero(Circuit circuit, Word word) {
        return WordComparisons.equal(circuit, word, Word.ZERO);
    }
}
