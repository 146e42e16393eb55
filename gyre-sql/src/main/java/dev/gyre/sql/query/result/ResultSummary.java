package dev.gyre.sql.query.result;

import dev.gyre.Ciphertext;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.PartPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a result file shows to someone without the key. Counts are of all its parts together.
 *
 * @param sql empty, as the fields are, if the query was prepared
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
            return of(reader);
        }
    }

    static ResultSummary of(ResultReader reader) throws IOException {
        ClientPlan finish = reader.finish();
        long rows = 0, secret = 0, clear = 0;
        Optional<Ciphertexts.FinalForm> finalForm = Optional.empty();
        for (int index = 0; index < finish.parts().size(); index++) {
            ResultReader.Reading part = reader.part(index);
            long before = rows, encrypted = 0;
            for (Optional<Batch> batch = part.next(); batch.isPresent(); batch = part.next()) {
                rows += batch.get().rows();
                encrypted = Math.max(
                        encrypted,
                        batch.get().columns().stream()
                                .filter(column -> column instanceof Batch.Secret
                                        || column instanceof TotalFields
                                        || column instanceof FewRows)
                                .count());
                for (var column : batch.get().columns()) {
                    if (finalForm.isEmpty() && column instanceof Batch.Secret(Ciphertext values)) {
                        finalForm = Ciphertexts.finalForm(values);
                    }
                }
            }
            secret += encrypted;
            clear += rows == before ? 0 : part.plan.columns() - encrypted;
        }
        return new ResultSummary(
                reader.sql(),
                finish.answer(),
                rows,
                finish.parts().stream().allMatch(PartPlan::groups),
                secret,
                clear,
                finish.parts().stream()
                        .mapToInt(part -> part.dictionaries().size())
                        .sum(),
                finalForm);
    }
}
