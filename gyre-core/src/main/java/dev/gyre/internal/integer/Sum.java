package dev.gyre.internal.integer;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;

/**
 * An exact sum of words and of products of words, not yet computed. However many terms it gathers, even across rows,
 * carries are propagated once, when it is resolved.
 */
public final class Sum implements Value {
    private sealed interface Form {}

    private record OfWord(Word word) implements Form {}

    private record OfBlock(Block block) implements Form {}

    private record Product(Word left, Word right) implements Form {}

    private record Pair(Form left, Form right, int sign) implements Form {}

    private record Signed(Form form, int sign) {}

    private final Form form;
    private final WordRange range;

    private Sum(Form form, WordRange range) {
        this.form = form;
        this.range = range;
    }

    public static Sum of(Word word) {
        return new Sum(new OfWord(word), word.range());
    }

    /** A block with at most {@value Heap#MAX_SPREAD} + 1 values. */
    static Sum of(Block block) {
        return new Sum(new OfBlock(block), WordRange.of(block.lo(), block.hi()));
    }

    public static Sum product(Word left, Word right) {
        return new Sum(new Product(left, right), left.range().times(right.range()));
    }

    public Sum plus(Sum other) {
        return new Sum(new Pair(form, other.form, 1), range.plus(other.range));
    }

    public Sum minus(Sum other) {
        return new Sum(new Pair(form, other.form, -1), range.plus(other.range.negate()));
    }

    /** Whether wrapping to the type changes nothing. */
    public boolean fits(IntType type) {
        return range.fits(type);
    }

    public boolean isProduct() {
        return form instanceof Product;
    }

    /** This product where the flag is 1, and 0 elsewhere. Only the narrower factor is masked. */
    public Sum masked(Circuit circuit, Block flag) {
        Product product = (Product) form;
        Word a = product.left();
        Word b = product.right();
        return b.isConstant() || (!a.isConstant() && a.bits() <= b.bits())
                ? product(Multiplexer.select(circuit, flag, a, Word.ZERO), b)
                : product(a, Multiplexer.select(circuit, flag, b, Word.ZERO));
    }

    /** The sum, wrapped to a type. */
    public Word resolve(Circuit circuit, IntType type) {
        return wrap(circuit, range, type, bits -> heap(circuit, bits));
    }

    /** The sum over all rows, wrapped to a type. Partial products go into it as they are. */
    public Word acrossRows(Circuit circuit, long rows, IntType type) {
        WordRange total = range.times(WordRange.of(rows, rows));
        return wrap(circuit, total, type, bits -> heap(circuit, bits).acrossRows(rows));
    }

    /** The sum, in as many bits as it needs. */
    Word exact(Circuit circuit) {
        return within(circuit, range);
    }

    /** The sum, given a range that the caller has proved. */
    Word within(Circuit circuit, WordRange proved) {
        WordRange narrow = range.intersect(proved);
        return exact(narrow, heap(circuit, narrow.bits()));
    }

    private static Word exact(WordRange range, Heap heap) {
        return Word.of(heap.digits(), range.bits(), range.signed()).within(range);
    }

    private static Word wrap(Circuit circuit, WordRange range, IntType type, IntFunction<Heap> heap) {
        if (range.isConstant()) {
            return Word.of(type.wrap(range.lo()));
        }
        return range.bits() < type.bits() || range.fits(type)
                ? Bits.cast(circuit, exact(range, heap.apply(range.bits())), type)
                : Word.of(heap.apply(type.bits()).digits(), type);
    }

    private Heap heap(Circuit circuit, int bits) {
        Heap heap = new Heap(circuit, bits);
        // No recursion: a sum is as deep as the Java loop that traced it was long.
        Deque<Signed> pending = new ArrayDeque<>();
        pending.push(new Signed(form, 1));
        while (!pending.isEmpty()) {
            Signed next = pending.pop();
            BigInteger sign = BigInteger.valueOf(next.sign());
            switch (next.form()) {
                case OfWord(Word word) -> heap.add(word, sign);
                case OfBlock(Block block) -> heap.add(block, sign);
                case Product(Word left, Word right) -> PartialProducts.add(circuit, heap, left, right, sign);
                case Pair pair -> {
                    pending.push(new Signed(pair.right(), pair.sign() * next.sign()));
                    pending.push(new Signed(pair.left(), next.sign()));
                }
            }
        }
        return heap;
    }
}
