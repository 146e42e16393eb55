package dev.gyre.sql.query.client;

import java.math.BigInteger;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The codes of an encrypted text expression: the dictionaries of the columns that it may take its
 * value from, end to end, and then its literals. Two codes may stand for the same text.
 */
public record TextDomain(List<Part> parts, List<String> literals) {
    /** So many codes for one column's dictionary. */
    public record Part(int column, int size) {}

    public int size() {
        return parts.stream().mapToInt(Part::size).sum() + literals.size();
    }

    /** The code of the first word in a column's dictionary. */
    public int offset(int column) {
        return parts.stream()
                .takeWhile(part -> part.column() != column)
                .mapToInt(Part::size)
                .sum();
    }

    public int code(String literal) {
        return size() - literals.size() + literals.indexOf(literal);
    }

    /** A code's text, given each column's words; null for padding, which only blanked rows and empty groups hold. */
    public @Nullable String text(BigInteger code, IntFunction<List<String>> dictionaries) {
        if (code.signum() < 0 || code.compareTo(BigInteger.valueOf(size())) >= 0) {
            return null;
        }
        int rest = code.intValueExact();
        for (Part part : parts) {
            if (rest < part.size()) {
                List<String> words = dictionaries.apply(part.column());
                return rest < words.size() ? words.get(rest) : null;
            }
            rest -= part.size();
        }
        return literals.get(rest);
    }
}
