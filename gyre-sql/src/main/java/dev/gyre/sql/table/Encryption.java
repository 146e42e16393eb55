package dev.gyre.sql.table;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.Remedy;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.WriteLock;
import dev.gyre.sql.Rows;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Encrypts rows into a table file, or adds them to one. Either way the file changes whole or not at all, and by one
 * writer at a time.
 *
 * @param groupRows the most rows that a group gets
 * @param force whether a table may be replaced, and a batch appended again
 */
public record Encryption(int groupRows, Progress progress, boolean force) {
    /** Gives the rows to append, once the table is checked. */
    @FunctionalInterface
    public interface NewRows {
        /** Unless {@code table} {@linkplain TableFile#vouchesForSchema vouches for its schema}, anyone may have made that. */
        TableSource open(TableFile table) throws IOException;
    }

    public Encryption {
        if (groupRows < 1 || groupRows > Limits.GROUP_ROWS) {
            throw new IllegalArgumentException("a group has 1 to " + Limits.GROUP_ROWS + " rows");
        }
    }

    public Encryption(int groupRows, Progress progress) {
        this(groupRows, progress, false);
    }

    public Encryption(Progress progress) {
        this(Limits.GROUP_ROWS, progress);
    }

    public void encrypt(TableSource source, Encrypter key, Path table) throws IOException {
        Outputs.writeAlone(table, out -> {
            Outputs.requireFreeForTable(table, List.of(), force);
            encrypt(source, key, out);
        });
    }

    /** Writes a table to a stream, and leaves it open. */
    public void encrypt(TableSource source, Encrypter key, OutputStream out) throws IOException {
        progress.report(0, source.rows());
        TableWriter writer = new TableWriter(
                key.start(out),
                source.schema(),
                column -> new TableWriter.Words(source.dictionary(column), 0),
                key,
                groupRows,
                rows -> progress.report(rows, source.rows()));
        RowHash rows = addAll(source, writer);
        writer.finish(rows.rows() == 0 ? List.of() : List.of(key.batch(UUID.randomUUID(), rows)), true, null);
    }

    /**
     * Adds rows to a table, and returns how many it then has.
     *
     * <p>The old rows are neither read nor written. New words change the codes, which are ranks. So the new rows get
     * dictionaries of their own, and always, lest the server learn whether there were new words. Those hold the old words
     * too, so that the whole table keeps fitting its types. A table of format 1 is encrypted afresh as a whole.
     */
    public long append(NewRows newRows, ClientKey key, Path table) throws IOException {
        if (!Files.exists(table)) {
            throw new GyreException(
                    ErrorCode.UNDEFINED_TABLE, "there is no table " + table + " to append to; encrypt it first");
        }
        try (WriteLock _ = WriteLock.acquire(table);
                TableFile opened = TableFile.open(table)) {
            TableFile file = opened.ownedBy(key);
            requireOwnRows(file);
            TableSource source = newRows.open(file);
            if (!file.isAuthenticated()) {
                AtomicFile.replace(table, out -> renew(new DecryptedTable(file, key), source, key, out));
            } else if (source.rows() > 0) {
                file.extend(table, (out, previous) -> {
                    TableWriter writer = writer(out, file, source, key, source.rows());
                    writer.finish(newBatch(file.name(), file.batches(), source, writer, key), true, previous);
                });
            }
            return Math.addExact(file.rows(), source.rows());
        }
    }

    private void requireOwnRows(TableFile file) {
        // Release 0.1 let the owner append to a contributor's file.
        boolean adoptable = file.version() == 1;
        if (file.underPublicKey() && !(adoptable && force)) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED,
                    file.name() + " was made with the public key, so anyone may have written it. Encrypt the new rows"
                            + " to a file of their own, and query the files together",
                    adoptable
                            ? new Remedy[] {Remedy.of("adopt its rows as your own", Remedy.Setting.FORCE)}
                            : new Remedy[0]);
        }
    }

    private TableWriter writer(ContainerWriter out, TableFile old, TableSource source, ClientKey key, long total)
            throws IOException {
        progress.report(0, total);
        TableFile last = old.segments().getLast();
        return new TableWriter(
                out,
                old.schema(),
                column -> merge(last.dictionary(column), column, source, key),
                Encrypter.of(key),
                groupRows,
                rows -> progress.report(rows, total));
    }

    /** Writes the source's rows, and returns their batch, if there are any. */
    private List<RowBatch> newBatch(
            String table, List<RowBatch> earlier, TableSource source, TableWriter writer, ClientKey owner)
            throws IOException {
        Encrypter key = Encrypter.of(owner);
        RowHash added = addAll(source, writer);
        if (!force
                && earlier.stream()
                        .anyMatch(
                                batch -> batch.rows() == added.rows() && batch.equals(key.batch(batch.id(), added)))) {
            throw new GyreException(
                    ErrorCode.ALREADY_EXISTS,
                    table + " already has the rows of " + source.name() + ", which would count twice",
                    Remedy.of("append them again", Remedy.Setting.FORCE));
        }
        return added.rows() == 0 ? List.of() : List.of(key.batch(UUID.randomUUID(), added));
    }

    /** A table of format 1 is at most one batch, which gets its fingerprint here. */
    private void renew(DecryptedTable old, TableSource source, ClientKey owner, OutputStream out) throws IOException {
        Encrypter key = Encrypter.of(owner);
        TableFile file = old.file();
        TableWriter writer = writer(key.start(out), file, source, owner, file.rows() + source.rows());
        RowHash rows = addAll(old, file.schema(), writer);
        List<RowBatch> batches = new ArrayList<>();
        file.batches().forEach(batch -> batches.add(key.batch(batch.id(), rows)));
        batches.addAll(newBatch(file.name(), batches, source, writer, owner));
        writer.finish(batches, true, null);
    }

    private static TableWriter.Words merge(SealedDictionary old, int column, TableSource source, ClientKey key) {
        Schema schema = source.schema();
        Vocabulary vocabulary = new Vocabulary(schema);
        String place = source.name() + ", column " + schema.column(column).name() + ", with the table's rows";
        for (Dictionary part : List.of(old.open(key), source.dictionary(column))) {
            part.words().forEach(word -> vocabulary.add(column, word, () -> place));
        }
        return new TableWriter.Words(new Dictionary(vocabulary.words(column), 0), old.paddedBytes());
    }

    private static RowHash addAll(TableSource source, TableWriter writer) throws IOException {
        RowHash rows = addAll(source, source.schema(), writer);
        if (rows.rows() != source.rows()) {
            throw new GyreException(source.name() + " changed while it was being encrypted; try again");
        }
        return rows;
    }

    private static RowHash addAll(Rows source, Schema schema, TableWriter writer) throws IOException {
        RowHash rows = new RowHash(schema);
        try {
            source.forEach(row -> {
                try {
                    rows.add(row);
                    writer.add(row);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        return rows;
    }
}
