package dev.gyre.sql.query.run;

import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Schema;
import java.util.List;

/**
 * Finds the codes of literals in one column's dictionary, without learning them. Its input has a
 * row for each entry. At most one entry has a literal's hash, so the sum of the indexes of those
 * that do is its code.
 */
record Lookup(int column, List<String> literals, Program program) {
    static final String HASHES = "hashes";

    /** One for each column that a row program compares with literals. */
    static List<Lookup> all(List<Feed> feeds, Schema schema) {
        List<Feed.Word> words = feeds.stream()
                .filter(Feed.Word.class::isInstance)
                .map(Feed.Word.class::cast)
                .filter(Feed.Word::presence)
                .toList();
        return words.stream()
                .map(Feed.Word::column)
                .distinct()
                .map(column -> of(
                        column,
                        words.stream()
                                .filter(word -> word.column() == column)
                                .map(Feed.Word::literal)
                                .toList(),
                        schema.column(column).type().width().intType()))
                .toList();
    }

    private static Lookup of(int column, List<String> literals, IntType codeType) {
        return new Lookup(column, literals, Program.trace(p -> {
            EncInt hashes = p.input(HASHES, IntType.unsigned(Dictionary.HASH_BITS));
            EncInt index = p.rowIndex(codeType);
            for (String literal : literals) {
                EncBool match = hashes.eq(p.constant(hashes.type(), Dictionary.hash(literal)));
                p.output(
                        new Feed.Word(column, literal, false).name(),
                        match.select(index, 0).sum(codeType));
                p.output(new Feed.Word(column, literal, true).name(), match.any());
            }
        }));
    }
}
