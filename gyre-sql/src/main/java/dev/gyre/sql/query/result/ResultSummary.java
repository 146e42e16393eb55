package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.ClientPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a result file shows to someone without the key.
 *
 * @param rows those that the server wrote: blanked rows and empty groups among them
 * @param grouped whether they are groups, rather than the table's rows
 * @param clearColumns how many of the server's columns are not encrypted: clear columns, and the
 *     values that each group stands for
 */
public record ResultSummary(
        String sql,
        List<AnswerColumn> fields,
        long rows,
        boolean grouped,
        long secretColumns,
        long clearColumns,
        int dictionaries,
        Optional<Ciphertexts.FinalForm> finalForm) {

    /** Reads the whole file, and checks every checksum. */
    public static ResultSummary of(Path file) throws IOException {
        try (ResultReader reader = new ResultReader(file)) {
            ClientPlan finish = reader.finish();
            long rows = 0;
            long secret = 0;
            Optional<Ciphertexts.FinalForm> finalForm = Optional.empty();
            for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
                rows += batch.get().rows();
                secret = Math.max(
                        secret,
                        batch.get().columns().stream()
                                .filter(column -> column instanceof Batch.Secret || column instanceof TotalFields)
                                .count());
                for (var column : batch.get().columns()) {
                    if (finalForm.isEmpty() && column instanceof Batch.Secret(Ciphertext values)) {
                        finalForm = Ciphertexts.finalForm(values);
                    }
                }
            }
            long clear = rows == 0 ? 0 : finish.columns() - secret;
            return new ResultSummary(
                    reader.sql(),
                    finish.answer(),
                    rows,
                    finish.groups(),
                    secret,
                    clear,
                    finish.dictionaries().size(),
                    finalForm);
        }
    }
}
