package dev.gyre.internal.compile;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.BlockArray;
import dev.gyre.internal.circuit.Circuit;
import dev.gyre.internal.circuit.CircuitPart;
import dev.gyre.internal.circuit.Source;
import dev.gyre.internal.integer.Bits;
import dev.gyre.internal.integer.Word;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/** A buffer of values of one type: an input, an output, or what a loop or branch hands on. */
record TypedBlocks(IntType type, BlockArray buffer, List<Source> digits) {
    static TypedBlocks of(Circuit circuit, IntType type, long rows) {
        BlockArray buffer = new BlockArray(rows, type.blocks());
        return new TypedBlocks(
                type,
                buffer,
                IntStream.range(0, type.blocks())
                        .mapToObj(i -> circuit.stored(buffer, i, 2 * i + 1 == type.bits() ? 1 : 3))
                        .toList());
    }

    /** With no rows any value will do, and a constant costs nothing. */
    Word read() {
        return buffer.rows() == 0
                ? Word.of(BigInteger.ZERO)
                : Word.of(digits.stream().map(Block::of).toList(), type);
    }

    /** The stores that put a word here, without those of digits that are here already. */
    List<CircuitPart.Store> write(Circuit circuit, Word word) {
        List<Block> values = Bits.cleanDigits(circuit, word, type);
        return IntStream.range(0, digits.size())
                .filter(i -> buffer.rows() > 0 && !values.get(i).equals(Block.of(digits.get(i))))
                .mapToObj(i -> new CircuitPart.Store(values.get(i), digits.get(i)))
                .toList();
    }
}
