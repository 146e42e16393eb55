package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.JoinedColumn;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the codes of literals in one column's dictionary, without learning them. Its program has a row for each entry.
 * At most one entry has a literal's hash, so the sum of the indexes of those that do is its code.
 */
public record DictionaryLookup(
        int column,
        List<String> literals,
        Program program,
        @Nullable JoinedColumn joined) {
    private static final String HASHES = "hashes";

    public static DictionaryLookup of(int column, List<String> literals, Catalog table) {
        IntType codeType = table.column(column).type().width().intType();
        return new DictionaryLookup(
                column,
                literals,
                Program.trace(p -> {
                    EncInt hashes = p.input(HASHES, IntType.unsigned(Dictionary.HASH_BITS));
                    EncInt index = p.rowIndex(codeType);
                    for (String literal : literals) {
                        EncBool match = hashes.eq(p.constant(hashes.type(), Dictionary.hash(literal)));
                        p.output(
                                output(column, literal, false),
                                match.select(index, 0).sum(codeType));
                        p.output(output(column, literal, true), match.any());
                    }
                }),
                table.joined().get(column));
    }

    /** The name of a literal's code, or of the boolean that says whether the dictionary has it. */
    public static String output(int column, String literal, boolean presence) {
        return (presence ? "found " : "code ") + column + " " + literal;
    }

    /** The size of the dictionary that it searches for one of the table's files. */
    public int entries(TableFile file) {
        return joined == null
                ? file.dictionarySize(column)
                : joined.source().catalog().dictionarySize(joined.column());
    }

    public QueryCost cost(TableFile file, Engine engine) {
        return QueryCost.of(engine.cost(program, entries(file)));
    }

    public Map<String, Ciphertext> run(TableFile file, JoinedTables others, Session session) throws IOException {
        return session.run(
                program,
                Map.of(
                        HASHES,
                        joined == null
                                ? file.hashes(column)
                                : others.dictionaryOf(joined).hashes(joined.column())));
    }
}
