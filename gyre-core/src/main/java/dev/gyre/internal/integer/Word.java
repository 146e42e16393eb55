package dev.gyre.internal.integer;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An integer as base-4 digits with their carries propagated. It has only the bits that its range needs, whatever type
 * it is declared as, and is in two's complement only if it can be negative. A digit may still have up to {@value
 * #MAX_NOISE} bootstraps' noise: what reads it refreshes it, if it must.
 */
public final class Word implements Value {
    static final int MAX_NOISE = 3;
    static final Word ZERO = of(BigInteger.ZERO);

    private final List<Block> digits;
    private final int bits;
    private final WordRange range;

    private Word(List<Block> digits, int bits, WordRange range) {
        this.digits = List.copyOf(digits);
        this.bits = bits;
        this.range = range;
    }

    public static Word of(BigInteger value) {
        WordRange range = WordRange.of(value);
        BigInteger pattern = value.mod(BigInteger.ONE.shiftLeft(range.bits()));
        return new Word(
                IntStream.range(0, digitsFor(range.bits()))
                        .mapToObj(i -> Block.of(digit(pattern, i)))
                        .toList(),
                range.bits(),
                range);
    }

    /** A boolean, or any other block from 0 to 3. */
    public static Word of(Block digit) {
        return of(List.of(digit), 2, false);
    }

    public static Word of(List<Block> digits, IntType type) {
        return of(digits, type.bits(), type.isSigned());
    }

    /** The integer that has these {@code bits} bits. The top digit of an odd width is 0 or 1. */
    static Word of(List<Block> digits, int bits, boolean signed) {
        BigInteger lo = BigInteger.ZERO;
        BigInteger hi = BigInteger.ZERO;
        for (Block digit : digits.reversed()) {
            lo = lo.shiftLeft(2).add(BigInteger.valueOf(digit.lo()));
            hi = hi.shiftLeft(2).add(BigInteger.valueOf(digit.hi()));
        }
        if (digits.size() != digitsFor(bits)
                || hi.bitLength() > bits
                || digits.stream().anyMatch(digit -> digit.lo() < 0 || digit.hi() > 3 || digit.noise() > MAX_NOISE)) {
            throw new IllegalStateException("these are not the digits of a " + bits + "-bit word");
        }
        WordRange range = new WordRange(lo, hi);
        if (signed && lo.testBit(bits - 1)) {
            range = range.plus(WordRange.of(BigInteger.ONE.shiftLeft(bits).negate()));
        } else if (signed && hi.testBit(bits - 1)) {
            range = WordRange.ofBits(bits, true);
        }
        return new Word(digits, bits, range).within(range);
    }

    /** This word, without the digits that a range which the caller has proved makes needless. */
    Word within(WordRange proved) {
        WordRange narrow = range.intersect(proved);
        if (narrow.isConstant()) {
            return of(narrow.lo());
        }
        List<Block> kept = new ArrayList<>(digits.subList(0, digitsFor(narrow.bits())));
        if (narrow.signed()) {
            // Cutting a digit in half would take a bootstrap.
            return new Word(kept, Math.min(bits, 2 * kept.size()), narrow);
        }
        int top = kept.size() - 1;
        kept.set(top, kept.get(top).within(digit(narrow.lo(), top), digit(narrow.hi(), top)));
        return new Word(kept, narrow.bits(), narrow);
    }

    List<Block> digits() {
        return digits;
    }

    int bits() {
        return bits;
    }

    boolean signed() {
        return range.signed();
    }

    WordRange range() {
        return range;
    }

    boolean isConstant() {
        return range.isConstant();
    }

    public boolean isZero() {
        return isConstant() && range.lo().signum() == 0;
    }

    /** The only digit of a boolean. */
    public Block flag() {
        return digits.getFirst();
    }

    /** {@code count} rows from row {@code first}. */
    public Word slice(long first, long count) {
        return new Word(digits.stream().map(digit -> digit.slice(first, count)).toList(), bits, range);
    }

    /** What a digit stands for: the top one of a signed word is negative from its sign bit on. */
    int valueOfDigit(int index, int digit) {
        int signBit = 1 << ((bits - 1) % 2);
        return signed() && index == digits.size() - 1 ? (digit ^ signBit) - signBit : digit;
    }

    static int digitsFor(int bits) {
        return (bits + 1) / 2;
    }

    static int digit(BigInteger value, int index) {
        return (value.testBit(2 * index) ? 1 : 0) + (value.testBit(2 * index + 1) ? 2 : 0);
    }
}
