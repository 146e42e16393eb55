package dev.gyre.sql;

import dev.gyre.DealtKeys;
import dev.gyre.GyreException;
import dev.gyre.KeyShare;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.FileKind;
import dev.gyre.sql.query.result.SignedResult;
import dev.gyre.sql.query.syntax.SqlWords;
import dev.gyre.sql.table.HeldRows;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Decrypts a query's result under {@link DealtKeys}. Each party that agrees to the query makes a <em>part</em> of the
 * result with its share, and whoever has the result and enough parts gets the answer, with no key.
 */
public final class Parts {
    /**
     * What the server has signed that a result answers.
     *
     * @param inputs a sentence for each file and each model that the query was given, and one if the result may reveal rows
     */
    public record SignedQuery(String sql, List<String> inputs) {
        /** The SQL to show a person. It has no comments or layout, by which a clause could seem to be there or be overlooked. */
        public String compactSql() {
            return new SqlWords(sql, List.of()).compact();
        }
    }

    private Parts() {}

    /**
     * Writes one party's part of a result, which only its owner may read. It opens that result's values, and no others.
     * Making it again gives nothing more away.
     *
     * @param review is shown the statement first, and refuses by throwing
     * @throws GyreException if the file is not a result that the server of this share's key has signed
     */
    public static void make(Path result, KeyShare share, Path part, Consumer<SignedQuery> review) throws IOException {
        Outputs.requireReplaceable(part, FileKind.DECRYPTION_PART, List.of(result));
        try (SignedResult file = SignedResult.open(result)) {
            file.signed().requireKey(share);
            review.accept(new SignedQuery(file.sql(), file.signed().remarks()));
            AtomicFile.replaceSecret(part, out -> file.writePart(share, out));
        }
    }

    /**
     * The answer, held in memory. Parts beyond the threshold are checked against the others.
     *
     * @throws GyreException that names the part, if one is damaged, given twice, of another result or key, or at odds with
     *     another; or if there are too few
     */
    public static Rows decrypt(Path result, List<Path> parts) throws IOException {
        try (SignedResult file = SignedResult.open(result);
                var answer = file.decrypt(parts)) {
            return new HeldRows(answer.remaining().columns(), answer.remaining().toList());
        }
    }
}
