package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Look-ups by an encrypted index. An index that has no entry gives 0. */
public final class EncryptedIndexing {
    private static final int PAGE_BITS = 4;
    private static final int PAGE = 1 << PAGE_BITS;

    private EncryptedIndexing() {}

    /** The index's low four bits look up an entry on each page of sixteen, and its other bits pick the page. */
    public static Word clear(Circuit circuit, Word index, List<BigInteger> entries) {
        List<Block> low = Bits.field(circuit, index, 0, PAGE_BITS).stream()
                .map(circuit::clean)
                .toList();
        WordRange range = entries.stream().map(WordRange::of).reduce(Word.ZERO.range(), WordRange::hull);
        WordFormat format = new WordFormat(range.bits(), range.signed());
        BigInteger modulus = BigInteger.ONE.shiftLeft(format.bits());
        List<Word> pages = new ArrayList<>();
        for (int first = 0; first < entries.size(); first += PAGE) {
            List<BigInteger> page = IntStream.range(first, first + PAGE)
                    .mapToObj(i -> i < entries.size() ? entries.get(i).mod(modulus) : BigInteger.ZERO)
                    .toList();
            pages.add(format.word(IntStream.range(0, format.digits())
                    .mapToObj(k -> circuit.lookup(low.get(1), low.get(0), (h, l) -> Word.digit(page.get(4 * h + l), k)))
                    .toList()));
        }
        return encrypted(circuit, Shifts.right(circuit, index, PAGE_BITS), pages)
                .within(range);
    }

    public static Word encrypted(Circuit circuit, Word index, List<Word> entries) {
        if (entries.size() == 2 && index.range().equals(WordRange.of(0, 1))) {
            return Multiplexer.select(circuit, index.flag(), entries.get(1), entries.get(0));
        }
        List<Block> chosen = IntStream.range(0, entries.size())
                .mapToObj(i -> WordComparisons.equal(circuit, index, Word.of(BigInteger.valueOf(i))))
                .toList();
        return Multiplexer.oneOf(circuit, chosen, entries);
    }
}
