package dev.gyre.sql.table;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.sql.Cell;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Gathers the distinct values of a table's encrypted text columns, and refuses as soon as one has too many. */
public final class Vocabulary {
    private final Schema schema;
    private final List<Set<String>> words;
    private final long[] bytes;

    public Vocabulary(Schema schema) {
        this.schema = schema;
        this.words =
                schema.columns().stream().<Set<String>>map(_ -> new HashSet<>()).toList();
        this.bytes = new long[schema.size()];
    }

    /** Adds a row's texts; {@code place} says where a column's cell came from. */
    public void add(List<Cell> row, IntFunction<String> place) {
        for (int i = 0; i < row.size(); i++) {
            if (row.get(i) instanceof Cell.Text(String word) && schema.column(i).hasDictionary()) {
                int column = i;
                add(column, word, () -> place.apply(column));
            }
        }
    }

    void add(int index, String word, Supplier<String> place) {
        if (!words.get(index).add(word)) {
            return;
        }
        Column column = schema.column(index);
        int capacity = ((ColumnType.Text) column.type()).capacity();
        bytes[index] += Dictionary.bytes(word);
        String limit = words.get(index).size() > Limits.DICTIONARY_WORDS
                ? "encrypted text has a limit of " + Limits.DICTIONARY_WORDS + " distinct values"
                : bytes[index] > Limits.DICTIONARY_BYTES
                        ? "the distinct values of encrypted text have a limit of " + (Limits.DICTIONARY_BYTES >> 20)
                                + " MiB"
                        : null;
        if (limit != null) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    place.get() + ": " + limit + " a file, so split the file",
                    Remedy.of(
                            "encrypt all the rows with no dictionary",
                            Remedy.Setting.TYPE,
                            column.name() + "=varchar(256)"),
                    Remedy.of("leave the column out", Remedy.Setting.COLUMNS),
                    Remedy.of("leave it unencrypted", Remedy.Setting.CLEAR, column.name()));
        }
        if (words.get(index).size() > capacity) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE,
                    place.get() + ": more distinct values than " + column.type() + " holds",
                    Remedy.of(
                            "encrypt all the rows with a wider type",
                            Remedy.Setting.TYPE,
                            column.name() + "=" + ColumnType.Text.holding(capacity + 1)));
        }
    }

    /** Whether a column's words, with this one, would pass what the largest dictionary holds. */
    public boolean overflows(int column, String word) {
        return !words(column).contains(word)
                && (words(column).size() == Limits.DICTIONARY_WORDS
                        || bytes[column] + Dictionary.bytes(word) > new ColumnType.Text(Limits.CODE_BITS).room());
    }

    /** What a column's words take of its type's {@linkplain ColumnType.Text#room room}. */
    public long bytes(int column) {
        return bytes[column];
    }

    public Set<String> words(int column) {
        return words.get(column);
    }
}
