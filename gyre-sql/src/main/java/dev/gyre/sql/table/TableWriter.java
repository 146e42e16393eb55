package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.IntType;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.IoFunction;
import dev.gyre.container.SectionLink;
import dev.gyre.container.SectionWriter;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.sql.Cell;
import dev.gyre.tfhe.plane.Planes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes a table file, or an append to one, in one pass, holding one row group at a time. */
final class TableWriter {
    /** A wide table, or one of long clear texts, gets smaller groups, so that a group's memory is bounded too. */
    private static final int GROUP_CELLS = 1 << 20;

    private static final long GROUP_CHARACTERS = 1 << 24;

    private final ContainerWriter container;
    private final Schema schema;
    private final Encrypter key;
    private final int groupRows;
    private final LongConsumer written;
    private final List<ColumnCipher> ciphers = new ArrayList<>();
    private final Map<Integer, TableHead.DictionaryEntry> dictionaries = new HashMap<>();
    private final List<TableHead.GroupEntry> groups = new ArrayList<>();
    private final List<List<Cell>> pending = new ArrayList<>();
    private long pendingCharacters;
    private long rows;

    /** A column's words, and the fewest bytes to pad them to. */
    record Words(Dictionary dictionary, int leastBytes) {}

    /** Writes the dictionaries at once. After each group, {@code written} is told the rows so far. */
    TableWriter(
            ContainerWriter container,
            Schema schema,
            IoFunction<Integer, Words> wordsOf,
            Encrypter key,
            int maxGroupRows,
            LongConsumer written)
            throws IOException {
        this.container = container;
        this.schema = schema;
        this.key = key;
        int stripes = Math.max(1, GROUP_CELLS / schema.size() / Planes.ROWS);
        this.groupRows = Math.min(maxGroupRows, stripes * Planes.ROWS);
        this.written = written;
        for (int index = 0; index < schema.storedSize(); index++) {
            Column column = schema.column(index);
            if (column.fingerprint()) {
                key.fingerprintKey(column); // A key that has none is refused before any row is encrypted.
            }
            ciphers.add(new ColumnCipher(
                    column, column.hasDictionary() ? writeDictionary(index, wordsOf.apply(index)) : null));
        }
    }

    private Dictionary writeDictionary(int index, Words words) throws IOException {
        Column column = schema.column(index);
        Dictionary dictionary = words.dictionary().paddedFor((ColumnType.Text) column.type());
        SectionLink sealed = container.linkedSection(key.seal(column, dictionary, words.leastBytes())::write);
        Ciphertext hashes = key.encrypt(IntType.unsigned(Dictionary.HASH_BITS), dictionary.hashes());
        SectionLink hashed = container.linkedSection(section -> Ciphertexts.write(hashes, section));
        dictionaries.put(index, new TableHead.DictionaryEntry(dictionary.size(), sealed, hashed));
        return dictionary;
    }

    void add(List<Cell> row) throws IOException {
        Cell[] kept = new Cell[row.size()];
        for (int column = 0; column < kept.length; column++) {
            kept[column] = ciphers.get(column).shared(row.get(column));
            // Where a group ends is public, so it must not depend on an encrypted value.
            if (schema.column(column).clear() && kept[column] instanceof Cell.Text(String text)) {
                pendingCharacters += text.length();
            } else if (schema.column(column).type() instanceof ColumnType.Varchar(int bytes)) {
                pendingCharacters += bytes;
            }
        }
        pending.add(List.of(kept));
        if (pending.size() == groupRows || pendingCharacters > GROUP_CHARACTERS) {
            flush();
        }
    }

    /** See {@link TableHead} for the arguments. */
    void finish(List<RowBatch> batches, boolean confirmed, @Nullable SectionLink previous) throws IOException {
        flush();
        List<ColumnEncoding> encodings = schema.columns().stream()
                .map(column -> column.clear() ? ColumnEncoding.CLEAR : key.encoding())
                .toList();
        TableHead head = new TableHead(schema, encodings, dictionaries, groups, batches, confirmed, previous);
        container.finish(container.linkedSection(head::write), key.sealKey());
    }

    private void flush() throws IOException {
        if (!pending.isEmpty()) {
            StoredCells cells = new StoredCells(schema, pending, key);
            writeGroup(pending.size(), column -> ciphers.get(column).encrypt(cells.column(column), key));
            pending.clear();
            pendingCharacters = 0;
        }
    }

    private void writeGroup(int count, IoFunction<Integer, ColumnData> columns) throws IOException {
        List<SectionLink> links = new ArrayList<>();
        for (ColumnCipher cipher : ciphers) {
            Column column = cipher.column();
            ColumnData data = columns.apply(links.size());
            links.add(container.linkedSection(out -> write(data, column.type(), out)));
        }
        groups.add(new TableHead.GroupEntry(count, container.linkedSection(out -> {
            for (SectionLink link : links) {
                link.write(out);
            }
        })));
        rows += count;
        written.accept(rows);
    }

    private static void write(ColumnData data, ColumnType type, SectionWriter out) throws IOException {
        switch (data) {
            case ColumnData.Clear(List<Cell> cells) -> CellCodec.write(cells, type, out);
            case ColumnData.Encrypted encrypted -> {
                Ciphertexts.write(encrypted.values(), out);
                if (encrypted.present() != null) {
                    Ciphertexts.write(encrypted.present(), out);
                }
            }
        }
    }
}
