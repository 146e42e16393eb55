package dev.gyre.sql.query.result;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** The answer in a result file, as rows that need no closing: each visit reads, decrypts and finishes it anew. */
public record DecryptedResult(Path file, ClientKey key, List<String> columns) implements Rows {
    /** Checks the key, and every checksum of the file. */
    public static Rows open(Path file, ClientKey key) throws IOException {
        try (CellCursor cursor = CellCursor.open(file, key)) {
            return new DecryptedResult(file, key, cursor.remaining().columns());
        }
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        try (CellCursor cursor = CellCursor.open(file, key)) {
            if (!cursor.remaining().columns().equals(columns)) {
                throw new GyreException(file + " was replaced while it was being read; decrypt it again");
            }
            cursor.remaining().forEach(action);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
