package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/** Choosing among words by encrypted conditions. */
public final class Multiplexer {
    private Multiplexer() {}

    /** {@code a} where the flag is 1, and {@code b} where it is 0. */
    public static Word select(Circuit circuit, Block flag, Word a, Word b) {
        if (flag.isConstant()) {
            return flag.lo() == 1 ? a : b;
        }
        WordFormat format = WordFormat.common(a, b);
        List<Block> x = format.digitsOf(circuit, a);
        List<Block> y = format.digitsOf(circuit, b);
        return format.word(IntStream.range(0, format.digits())
                        .mapToObj(i -> select(circuit, flag, x.get(i), y.get(i)))
                        .toList())
                .within(a.range().hull(b.range()));
    }

    public static Word min(Circuit circuit, Word a, Word b) {
        WordRange range = new WordRange(
                a.range().lo().min(b.range().lo()), a.range().hi().min(b.range().hi()));
        return select(circuit, WordComparisons.lessThan(circuit, a, b), a, b).within(range);
    }

    public static Word max(Circuit circuit, Word a, Word b) {
        WordRange range = new WordRange(
                a.range().lo().max(b.range().lo()), a.range().hi().max(b.range().hi()));
        return select(circuit, WordComparisons.lessThan(circuit, a, b), b, a).within(range);
    }

    /** The word whose flag is 1, or 0 if none is. At most one is, so the masked words add up with no carry. */
    static Word oneOf(Circuit circuit, List<Block> flags, List<Word> words) {
        List<Word> masked = IntStream.range(0, words.size())
                .mapToObj(i -> select(circuit, flags.get(i), words.get(i), Word.ZERO))
                .toList();
        WordFormat format = WordFormat.common(masked);
        List<List<Block>> digits =
                masked.stream().map(word -> format.digitsOf(circuit, word)).toList();
        return format.word(IntStream.range(0, format.digits())
                        .mapToObj(k -> onlyOne(
                                circuit,
                                digits.stream().map(word -> word.get(k)).toList()))
                        .toList())
                .within(masked.stream().map(Word::range).reduce(Word.ZERO.range(), WordRange::hull));
    }

    /** a − b, quiet enough that one more clean block can join it in a bootstrap. */
    static Block difference(Circuit circuit, Block a, Block b) {
        if (a.noise() + b.noise() < Circuit.MAX_NOISE) {
            return a.plus(b.times(-1));
        }
        return a.noise() > b.noise()
                ? difference(circuit, circuit.clean(a), b)
                : difference(circuit, a, circuit.clean(b));
    }

    /** The sum of digits of which at most one is not zero. */
    private static Block onlyOne(Circuit circuit, List<Block> digits) {
        Deque<Block> queue =
                new ArrayDeque<>(digits.stream().filter(digit -> digit.hi() > 0).toList());
        while (queue.size() > 1) {
            List<Block> group = Conjunction.take(queue);
            int max = group.stream().mapToInt(Block::hi).max().orElseThrow();
            queue.addLast(circuit.clean(circuit.sum(group, _ -> 1).within(0, max)));
        }
        return queue.isEmpty() ? Block.ZERO : queue.getFirst();
    }

    private static Block select(Circuit circuit, Block flag, Block a, Block b) {
        if (a.equals(b)) {
            return a;
        }
        if (a.isConstant()) {
            return circuit.lookup(flag, b, (c, v) -> c == 1 ? a.lo() : v);
        }
        if (b.isConstant()) {
            return circuit.lookup(flag, a, (c, v) -> c == 1 ? v : b.lo());
        }
        if (a.hi() <= 1 && b.hi() <= 1) {
            Block packed = circuit.sum(List.of(b, a, flag), i -> 1 << i);
            return circuit.lookup(packed, v -> (v >> (v >> 2)) & 1);
        }
        if (a.noise() < b.noise()) {
            return select(circuit, flag.from(1), b, a);
        }
        // b + c·(a − b), from the quieter side. The sum is not refreshed here: what reads it may not need that.
        Block base = b.noise() < Word.MAX_NOISE ? b : circuit.clean(b);
        Block difference = difference(circuit, a, base);
        // With one sign for a − b and b − a, the two selects of a swap share this bootstrap.
        int sign = difference.isConstant()
                ? 1
                : Integer.signum(difference.summands().getFirst().coefficient());
        Block change =
                circuit.lookup(flag, difference.times(sign), (c, v) -> c * v).times(sign);
        return base.plus(change).within(Math.min(a.lo(), b.lo()), Math.max(a.hi(), b.hi()));
    }
}
