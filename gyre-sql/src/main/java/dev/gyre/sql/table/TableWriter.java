package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.IntType;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.ContainerWriter;
import dev.gyre.internal.io.FileKind;
import dev.gyre.internal.io.IoFunction;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/** Writes a table file in one pass, holding one row group at a time. */
final class TableWriter {
    /** A wide table, or one of long texts, gets smaller groups, so that a group's memory is bounded too. */
    private static final long GROUP_CELLS = 1 << 20;

    private static final long GROUP_CHARACTERS = 1 << 24;

    private final ContainerWriter container;
    private final Schema schema;
    private final Encrypter key;
    private final int groupRows;
    private final LongConsumer written;
    private final List<ColumnCipher> ciphers = new ArrayList<>();
    private final Map<Integer, TableIndex.DictionaryEntry> dictionaries = new HashMap<>();
    private final List<TableIndex.GroupEntry> groups = new ArrayList<>();
    private final List<List<Cell>> pending = new ArrayList<>();
    private long pendingCharacters;
    private long rows;

    /** Writes the dictionaries at once. After each group, {@code written} is told the rows so far. */
    TableWriter(
            OutputStream out,
            Schema schema,
            IntFunction<Dictionary> dictionaryOf,
            Encrypter key,
            int maxGroupRows,
            LongConsumer written)
            throws IOException {
        this.container = new ContainerWriter(out, FileKind.TABLE, key.keyId());
        this.schema = schema;
        this.key = key;
        this.groupRows = (int) Math.min(maxGroupRows, GROUP_CELLS / schema.size());
        this.written = written;
        for (int i = 0; i < schema.size(); i++) {
            Dictionary dictionary = schema.column(i).hasDictionary() ? dictionaryOf.apply(i) : null;
            ciphers.add(new ColumnCipher(schema.column(i), dictionary));
            if (dictionary != null) {
                long sealed = container.section(key.seal(schema.column(i), dictionary)::write);
                Ciphertext hashes = key.encrypt(IntType.unsigned(Dictionary.HASH_BITS), dictionary.hashes());
                long hashed = container.section(section -> Access.write(hashes, section));
                dictionaries.put(i, new TableIndex.DictionaryEntry(dictionary.size(), sealed, hashed));
            }
        }
    }

    int groupRows() {
        return groupRows;
    }

    /** The rows that were added or copied so far. */
    long rows() {
        return rows + pending.size();
    }

    void add(List<Cell> row) throws IOException {
        pending.add(row);
        for (Cell cell : row) {
            pendingCharacters += cell instanceof Cell.Text(String text) ? text.length() : 0;
        }
        if (pending.size() == groupRows || pendingCharacters > GROUP_CHARACTERS) {
            flush();
        }
    }

    ColumnData encrypt(int column, List<Cell> cells) {
        return ciphers.get(column).encrypt(cells, key);
    }

    /** Writes a group whose columns are ready, after the rows that were added before. */
    void addGroup(int count, IoFunction<Integer, ColumnData> columns) throws IOException {
        flush();
        writeGroup(count, columns);
    }

    void finish() throws IOException {
        flush();
        container.finish(container.section(new TableIndex(schema, dictionaries, groups)::write));
    }

    private void flush() throws IOException {
        if (!pending.isEmpty()) {
            writeGroup(
                    pending.size(),
                    column -> encrypt(
                            column, pending.stream().map(row -> row.get(column)).toList()));
            pending.clear();
            pendingCharacters = 0;
        }
    }

    private void writeGroup(int count, IoFunction<Integer, ColumnData> columns) throws IOException {
        long[] offsets = new long[schema.size()];
        for (int i = 0; i < offsets.length; i++) {
            ColumnType type = schema.column(i).type();
            ColumnData data = columns.apply(i);
            offsets[i] = container.section(out -> write(data, type, out));
        }
        groups.add(new TableIndex.GroupEntry(count, container.section(out -> out.writeWords(offsets))));
        rows += count;
        written.accept(rows);
    }

    private static void write(ColumnData data, ColumnType type, SectionWriter out) throws IOException {
        switch (data) {
            case ColumnData.Clear(List<Cell> cells) -> CellCodec.write(cells, type, out);
            case ColumnData.Encrypted encrypted -> {
                Access.write(encrypted.values(), out);
                if (encrypted.present() != null) {
                    Access.write(encrypted.present(), out);
                }
            }
        }
    }
}
