package dev.gyre.sql.table;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.Remedy;
import dev.gyre.sql.Cell;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Encrypts a table's rows afresh, a group at a time, into the newest format. A code is a word's rank, so a first pass
 * finds the words of the rows that stay. Batches keep their ids, by which a query refuses the old table beside the new.
 * Their fingerprints are made anew, so that nothing depends on a deleted row.
 *
 * @param schema the same columns in the same order, perhaps with other types
 * @param confirmed whether the owner chose its clear columns
 * @param deleted is given a row's cell for each old column
 */
public record Rewrite(DecryptedTable old, Schema schema, boolean confirmed, Predicate<IntFunction<Cell>> deleted) {
    private static final Remedy WIDER = Remedy.of("give the column a type that holds it", Remedy.Setting.SCHEMA);

    private interface Visitor {
        void visit(long row, IntFunction<Cell> cells) throws IOException;
    }

    /** Writes the new table, and returns how many rows it has. Progress is in rows of the old one. */
    public long write(Encrypter key, OutputStream out, Progress progress) throws IOException {
        long total = old.file().rows();
        progress.report(0, total);
        boolean hasWords = schema.columns().stream().anyMatch(Column::hasDictionary);
        TableWriter writer;
        try {
            Vocabulary words = hasWords ? words(done -> progress.report(done / 2, total)) : new Vocabulary(schema);
            writer = new TableWriter(
                    key.start(out),
                    schema,
                    column -> new TableWriter.Words(new Dictionary(words.words(column), 0), oldRoom(column)),
                    key,
                    Limits.GROUP_ROWS,
                    _ -> {});
        } catch (GyreException e) {
            throw e.remedies().isEmpty() ? e : new GyreException(e.code(), e.reason(), WIDER);
        }
        // Each batch's rows that stay, by the number of its first row.
        TreeMap<Long, RowHash> kept = new TreeMap<>();
        long first = 1;
        for (RowBatch batch : old.file().batches()) {
            kept.put(first, new RowHash(schema));
            first += batch.rows();
        }
        forEachKept(done -> progress.report(hasWords ? (total + done) / 2 : done, total), (row, cells) -> {
            List<Cell> fitted = IntStream.range(0, schema.size())
                    .mapToObj(column -> fit(row, cells, column))
                    .toList();
            Objects.requireNonNull(kept.floorEntry(row)).getValue().add(fitted);
            writer.add(fitted);
        });
        Iterator<RowHash> hashes = kept.values().iterator();
        List<RowBatch> batches = new ArrayList<>();
        old.file().batches().forEach(batch -> batches.add(key.batch(batch.id(), hashes.next())));
        batches.removeIf(batch -> batch.rows() == 0);
        writer.finish(batches, confirmed, null);
        return batches.stream().mapToLong(RowBatch::rows).sum();
    }

    private Vocabulary words(LongConsumer progress) throws IOException {
        Vocabulary words = new Vocabulary(schema);
        forEachKept(progress, (row, cells) -> {
            for (int index = 0; index < schema.size(); index++) {
                Column column = schema.column(index);
                if (column.hasDictionary() && fit(row, cells, index) instanceof Cell.Text(String word)) {
                    words.add(index, word, () -> old.file().name() + ", row " + row + ", column " + column.name());
                }
            }
        });
        return words;
    }

    /** A narrow dictionary may have been given more room than its type has. */
    private int oldRoom(int column) throws IOException {
        return old.file().schema().column(column).hasDictionary()
                ? old.file().segments().getLast().dictionary(column).paddedBytes()
                : 0;
    }

    private Cell fit(long row, IntFunction<Cell> cells, int index) {
        Column column = schema.column(index);
        try {
            return column.equals(old.file().schema().column(index))
                    ? cells.apply(index)
                    : ColumnFit.cell(cells.apply(index), column);
        } catch (ColumnFit.Mismatch e) {
            throw e.at(old.file().name(), row, column.name(), WIDER);
        }
    }

    /** Rows are counted from 1. A group's column is decrypted when it is first read. */
    private void forEachKept(LongConsumer progress, Visitor visitor) throws IOException {
        long done = 0;
        try {
            for (int group = 0; group < old.file().groups(); group++) {
                IntFunction<List<Cell>> columns = columnsOf(group);
                for (int index = 0; index < old.file().rows(group); index++) {
                    int row = index;
                    IntFunction<Cell> cells = column -> columns.apply(column).get(row);
                    done++;
                    if (!deleted.test(cells)) {
                        visitor.visit(done, cells);
                    }
                }
                progress.accept(done);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private IntFunction<List<Cell>> columnsOf(int group) {
        Map<Integer, List<Cell>> columns = new HashMap<>();
        return column -> columns.computeIfAbsent(column, _ -> {
            try {
                return old.cells(group, column);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
