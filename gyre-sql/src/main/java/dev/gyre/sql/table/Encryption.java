package dev.gyre.sql.table;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.internal.io.AtomicFile;
import dev.gyre.internal.io.IoFunction;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;

/**
 * Encrypts rows into a table file, or adds them to one. Either way the file is replaced whole or not at all.
 *
 * @param groupRows the most rows that a group gets
 */
public record Encryption(int groupRows, Progress progress) {
    public Encryption {
        if (groupRows < 1 || groupRows > Limits.GROUP_ROWS) {
            throw new IllegalArgumentException("a group has 1 to " + Limits.GROUP_ROWS + " rows");
        }
    }

    public Encryption(Progress progress) {
        this(Limits.GROUP_ROWS, progress);
    }

    public void encrypt(TableSource source, Encrypter key, Path table) throws IOException {
        progress.report(0, source.rows());
        AtomicFile.replace(table, out -> {
            TableWriter writer = new TableWriter(
                    out, source.schema(), source::dictionary, key, groupRows, n -> progress.report(n, source.rows()));
            addAll(source, writer);
        });
    }

    /**
     * Adds the rows that {@code open} gives for the table's schema, and returns how many the table then has.
     *
     * <p>New words change the codes, which are ranks. So every text column is encrypted afresh, and always, lest the
     * server learn whether there were new words. Other columns are copied, but for a last group that has room.
     */
    public long append(IoFunction<Schema, TableSource> open, ClientKey key, Path table) throws IOException {
        try (TableFile file = TableFile.open(table.toString(), lock(table))) {
            DecryptedTable old = new DecryptedTable(file, key);
            TableSource source = open.apply(file.schema());
            long total = file.rows() + source.rows();
            progress.report(0, total);
            AtomicFile.replace(table, out -> {
                TableWriter writer = new TableWriter(
                        out,
                        file.schema(),
                        column -> merge(file.schema(), column, old.dictionary(column), source),
                        Encrypter.of(key),
                        groupRows,
                        n -> progress.report(n, total));
                for (int group = 0; group < file.groups(); group++) {
                    carryOver(file, old, group, writer);
                }
                addAll(source, writer);
            });
            return total;
        }
    }

    private static void carryOver(TableFile file, DecryptedTable old, int group, TableWriter writer)
            throws IOException {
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

    private static Dictionary merge(Schema schema, int column, Dictionary old, TableSource source) {
        Vocabulary vocabulary = new Vocabulary(schema);
        String place = source.name() + ", column " + schema.column(column).name() + ", with the table's rows";
        for (Dictionary part : List.of(old, source.dictionary(column))) {
            part.words().forEach(word -> vocabulary.add(column, word, () -> place));
        }
        return new Dictionary(vocabulary.words(column), old.size());
    }

    private static void addAll(TableSource source, TableWriter writer) throws IOException {
        long expected = writer.rows() + source.rows();
        try {
            source.forEach(row -> {
                try {
                    writer.add(row);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        if (writer.rows() != expected) {
            throw new GyreException(source.name() + " changed while it was being encrypted; try again");
        }
        writer.finish();
    }

    /** Two appends at once would each replace the file, and one's rows would be lost. */
    private static FileChannel lock(Path table) throws IOException {
        if (!Files.exists(table)) {
            throw new GyreException("there is no table " + table + " to append to; leave out --append to make it");
        }
        Object before = identity(table);
        FileChannel channel = FileChannel.open(table, READ, WRITE);
        boolean locked = false;
        try {
            // The lock lies past the end, where it hinders no reader on any system.
            locked = channel.tryLock(Long.MAX_VALUE - 1, 1, false) != null && before.equals(identity(table));
        } catch (OverlappingFileLockException _) {
            // Another thread of this process holds it.
        } finally {
            if (!locked) {
                channel.close();
            }
        }
        if (!locked) {
            throw new GyreException("another append to " + table + " is under way; try again when it has finished");
        }
        return channel;
    }

    private static Object identity(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        return Objects.requireNonNullElse(attributes.fileKey(), attributes.lastModifiedTime());
    }
}
