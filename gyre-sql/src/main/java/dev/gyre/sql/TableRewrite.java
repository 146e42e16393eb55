package dev.gyre.sql;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.Remedy;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.FileKind;
import dev.gyre.container.WriteLock;
import dev.gyre.sql.csv.SchemaChange;
import dev.gyre.sql.query.plan.RowPredicate;
import dev.gyre.sql.table.DecryptedTable;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Outputs;
import dev.gyre.sql.table.Rewrite;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Puts a rewrite together from its options, and guards its output. */
final class TableRewrite {
    private TableRewrite() {}

    static RewriteSummary run(Path table, ClientKey key, Path out, RewriteOptions options, Progress progress)
            throws IOException {
        // The lock comes first: if the table replaces itself, no append may come between reading and writing.
        try (WriteLock _ = WriteLock.acquire(out);
                TableFile opened = TableFile.open(table)) {
            Outputs.requireReplaceable(
                    out, FileKind.TABLE, options.schema == null ? List.of() : List.of(options.schema));
            if (!options.force && Files.exists(out) && Files.size(out) > 0) {
                throw new GyreException(
                        ErrorCode.ALREADY_EXISTS,
                        out + " is already a table, and would be lost",
                        Remedy.of("replace it", Remedy.Setting.FORCE));
            }
            TableFile file = opened.ownedBy(key);
            Predicate<IntFunction<Cell>> deleted =
                    options.condition == null ? _ -> false : new RowPredicate(options.condition, file.schema());
            SchemaChange change = SchemaChange.of(file, options.schema, key);
            Rewrite rewrite = new Rewrite(new DecryptedTable(file, key), change.schema(), change.confirmed(), deleted);
            Encrypter encrypter = Encrypter.of(Objects.requireNonNullElse(options.newKey, key));
            long[] rows = new long[1];
            AtomicFile.replace(out, stream -> rows[0] = rewrite.write(encrypter, stream, progress));
            return new RewriteSummary(rows[0], file.rows() - rows[0], !file.isAuthenticated());
        }
    }
}
