package dev.gyre.sql.table;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.Remedy;
import dev.gyre.sql.Cell;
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
 * Encrypts rows into a table file, or adds them to one. Either way the file is replaced whole or not at all, and by one
 * writer at a time.
 *
 * @param groupRows the most rows that a group gets
 * @param force whether a table may be replaced, and a batch appended again
 */
public record Encryption(int groupRows, Progress progress, boolean force) {
    /** Gives the rows to append, once the table is checked. */
    @FunctionalInterface
    public interface NewRows {
        /** Unless {@code table} {@linkplain TableFile#isAuthenticated is authenticated}, anyone may have made its schema. */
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
                out,
                source.schema(),
                column -> new TableWriter.Words(source.dictionary(column), 0),
                key,
                groupRows,
                rows -> progress.report(rows, source.rows()));
        RowHash rows = addAll(source, writer);
        writer.finish(rows.rows() == 0 ? List.of() : List.of(key.batch(UUID.randomUUID(), rows)));
    }

    /**
     * Adds rows to a table, and returns how many it then has.
     *
     * <p>New words change the codes, which are ranks. So every text column is encrypted afresh, and always, lest the
     * server learn whether there were new words. Other columns are copied, but for a last group that has room. A table
     * of format 1 is encrypted afresh as a whole.
     */
    public long append(NewRows newRows, ClientKey key, Path table) throws IOException {
        if (!Files.exists(table)) {
            throw new GyreException(
                    ErrorCode.UNDEFINED_TABLE, "there is no table " + table + " to append to; encrypt it first");
        }
        long[] total = new long[1];
        Outputs.writeAlone(table, out -> {
            try (TableFile file = TableFile.open(table)) {
                total[0] = append(new DecryptedTable(file, key), newRows, Encrypter.of(key), out);
            }
        });
        return total[0];
    }

    private long append(DecryptedTable old, NewRows newRows, Encrypter key, OutputStream out) throws IOException {
        TableFile file = old.file();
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
        TableSource source = newRows.open(file);
        long total = Math.addExact(file.rows(), source.rows());
        progress.report(0, total);
        TableWriter writer = new TableWriter(
                out,
                file.schema(),
                column -> merge(old, column, source),
                key,
                groupRows,
                rows -> progress.report(rows, total));
        List<RowBatch> batches = new ArrayList<>(file.isAuthenticated() ? copy(old, writer) : renew(old, writer, key));
        RowHash added = addAll(source, writer);
        if (!force && batches.stream().anyMatch(batch -> batch.equals(key.batch(batch.id(), added)))) {
            throw new GyreException(
                    ErrorCode.ALREADY_EXISTS,
                    file.name() + " already has the rows of " + source.name() + ", which would count twice",
                    Remedy.of("append them again", Remedy.Setting.FORCE));
        }
        if (added.rows() > 0) {
            batches.add(key.batch(UUID.randomUUID(), added));
        }
        writer.finish(batches);
        return total;
    }

    private static List<RowBatch> copy(DecryptedTable old, TableWriter writer) throws IOException {
        TableFile file = old.file();
        for (int index = 0; index < file.groups(); index++) {
            int group = index;
            if (group == file.groups() - 1 && file.rows(group) < writer.groupRows()) {
                for (List<Cell> row : old.rows(group)) {
                    writer.add(row);
                }
            } else {
                writer.addGroup(
                        file.rows(group),
                        column -> file.schema().column(column).hasDictionary()
                                ? writer.encrypt(column, old.cells(group, column))
                                : file.read(group, column));
            }
        }
        return file.batches();
    }

    /** A table of format 1 is at most one batch, which gets its fingerprint here. */
    private static List<RowBatch> renew(DecryptedTable old, TableWriter writer, Encrypter key) throws IOException {
        RowHash rows = addAll(old, old.file().schema(), writer);
        return old.file().batches().stream()
                .map(batch -> key.batch(batch.id(), rows))
                .toList();
    }

    private static TableWriter.Words merge(DecryptedTable old, int column, TableSource source) throws IOException {
        Schema schema = old.file().schema();
        Vocabulary vocabulary = new Vocabulary(schema);
        String place = source.name() + ", column " + schema.column(column).name() + ", with the table's rows";
        for (Dictionary part : List.of(old.dictionary(column), source.dictionary(column))) {
            part.words().forEach(word -> vocabulary.add(column, word, () -> place));
        }
        return new TableWriter.Words(
                new Dictionary(vocabulary.words(column), 0),
                old.file().dictionary(column).paddedBytes());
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
