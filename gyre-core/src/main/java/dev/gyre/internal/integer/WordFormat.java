package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.List;

/** A width and a sign that several words fit, so that their digits line up. */
record WordFormat(int bits, boolean signed) {
    static WordFormat common(Word a, Word b) {
        return common(List.of(a, b));
    }

    static WordFormat common(List<Word> words) {
        boolean signed = words.stream().anyMatch(Word::signed);
        return new WordFormat(
                words.stream()
                        .mapToInt(word -> word.bits() + (signed && !word.signed() ? 1 : 0))
                        .max()
                        .orElse(1),
                signed);
    }

    int digits() {
        return Word.digitsFor(bits);
    }

    List<Block> digitsOf(Circuit circuit, Word word) {
        return Bits.field(circuit, word, 0, bits);
    }

    Word word(List<Block> digits) {
        return Word.of(digits, bits, signed);
    }
}
