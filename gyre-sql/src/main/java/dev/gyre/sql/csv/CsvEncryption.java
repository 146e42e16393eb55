package dev.gyre.sql.csv;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.PublicKey;
import dev.gyre.Remedy;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Outputs;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableFile;
import dev.gyre.sql.table.TableSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Encrypts rows to a table, or appends them to one. A column is written in clear, or with fingerprints, only on the owner's word: that of
 * the options, or of a table that is authenticated under their key.
 *
 * @param force whether a table may be replaced, and a batch appended again
 */
public record CsvEncryption(TableInput input, Path table, CsvOptions options, boolean force, Progress progress) {
    /** Writes a new table. {@code read} is shown the rows once they are checked, before any is encrypted. */
    public void encrypt(EncryptionKey key, Consumer<TableSource> read) throws IOException {
        List<Path> inputs = new ArrayList<>(input.files);
        options.schema().ifPresent(inputs::add);
        Outputs.requireFreeForTable(table, inputs, force);
        if (key instanceof PublicKey && options.schema().isEmpty()) {
            throw new GyreException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a public key needs a schema, so that all contributors' tables agree on widths and scales. Ask the"
                            + " key's owner for it: it has a line for each column, as in age=uint8 not null",
                    Remedy.of("name it", Remedy.Setting.SCHEMA));
        }

        try (SourceRows rows = input.opener.apply(options)) {
            TableSource source = rows.table(ColumnSelection.of(rows, options), options, _ -> true, false);
            requireAllowed(
                    source.schema(), key, options.schema().map(Path::toString).orElse(rows.name()));
            read.accept(source);
            encryption().encrypt(source, Encrypter.of(key), table);
        }
    }

    /** Returns how many rows the table then has. */
    public long append(ClientKey key) throws IOException {
        try (SourceRows rows = input.opener.apply(options)) {
            return encryption().append(file -> toAppend(rows, file, key), key, table);
        }
    }

    private TableSource toAppend(SourceRows rows, TableFile file, ClientKey key) throws IOException {
        if (!file.vouchesForSchema()) {
            requireAllowed(file.schema(), key, file.name());
        }
        if (!file.isAuthenticated()) {
            options.notes()
                    .accept(table + " is from release 0.1 and not authenticated; an append vouches for its rows");
        }
        return rows.table(ColumnSelection.toAppend(rows, options, file.schema()), options, _ -> true, true);
    }

    private Encryption encryption() {
        return new Encryption(Limits.GROUP_ROWS, progress, force);
    }

    /** The folded names of the columns that the options expose in this way, themselves or by an authenticated table. */
    private Set<String> allowed(Exposure exposure, EncryptionKey key) throws IOException {
        Set<String> names = new HashSet<>(CsvTable.declared(exposure, options));
        Optional<Path> schema = options.schema();
        if (schema.isPresent() && key instanceof ClientKey owner && SchemaFile.isOwners(schema.get(), owner)) {
            SchemaFile.read(schema.get()).stream()
                    .filter(choice -> exposure.of(choice.declaration()))
                    .forEach(choice -> names.add(Names.fold(choice.name())));
        }
        return names;
    }

    private void requireAllowed(Schema schema, EncryptionKey key, String source) throws IOException {
        for (Exposure exposure : Exposure.values()) {
            Set<String> allowed = allowed(exposure, key);
            for (Column column : schema.columns()) {
                if (exposure.of(Declaration.of(column)) && !allowed.contains(Names.fold(column.name()))) {
                    throw new GyreException(
                            ErrorCode.NOT_PERMITTED,
                            source + " says that column " + column.name() + " " + exposure.state
                                    + ", but nothing shows that this key's owner chose that: anyone may have written it",
                            exposure.remedy(column.name()));
                }
            }
        }
    }
}
