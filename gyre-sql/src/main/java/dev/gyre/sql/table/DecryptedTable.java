package dev.gyre.sql.table;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The rows of an open table file, decrypted a group at a time. */
public final class DecryptedTable implements Rows {
    private final TableFile file;
    private final ClientKey key;
    private final List<ColumnCipher> ciphers = new ArrayList<>();

    /** Checks the key, every checksum and the authentication first. */
    public DecryptedTable(TableFile file, ClientKey key) throws IOException {
        this.file = file.ownedBy(key);
        this.key = key;
        this.file.verify();
        for (Column column : this.file.schema().columns()) {
            Dictionary dictionary = column.hasDictionary()
                    ? this.file.dictionary(ciphers.size()).open(key)
                    : null;
            ciphers.add(new ColumnCipher(column, dictionary));
        }
    }

    /** Rows that need no closing, since each visit opens the file anew. */
    public static Rows open(Path path, ClientKey key) throws IOException {
        try (TableFile file = TableFile.open(path)) {
            DecryptedTable table = new DecryptedTable(file, key);
            return new Reopening(path, key, table.columns(), table.file.isAuthenticated());
        }
    }

    private record Reopening(Path path, ClientKey key, List<String> columns, boolean authenticated) implements Rows {
        @Override
        public void forEach(Consumer<? super List<Cell>> action) {
            try (TableFile file = TableFile.open(path)) {
                DecryptedTable table = new DecryptedTable(file, key);
                if (!table.columns().equals(columns) || (authenticated && !table.file.isAuthenticated())) {
                    throw new GyreException(path + " was replaced while it was being read; decrypt it again");
                }
                table.forEach(action);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** The file as its {@linkplain TableFile#ownedBy owner} reads it. */
    public TableFile file() {
        return file;
    }

    @Override
    public List<String> columns() {
        return file.schema().names();
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        try {
            for (int group = 0; group < file.groups(); group++) {
                rows(group).forEach(action);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<List<Cell>> rows(int group) throws IOException {
        List<List<Cell>> columns = new ArrayList<>();
        for (int column = 0; column < ciphers.size(); column++) {
            columns.add(cells(group, column));
        }
        return IntStream.range(0, file.rows(group))
                .mapToObj(row -> columns.stream().map(cells -> cells.get(row)).toList())
                .toList();
    }

    List<Cell> cells(int group, int column) throws IOException {
        List<Cell> cells = ciphers.get(column).decrypt(file.read(group, column), key);
        if (!(file.schema().column(column).type() instanceof ColumnType.Varchar)) {
            return cells;
        }
        List<Cell> sealed =
                ((ColumnData.Clear) file.read(group, file.schema().companion(Companion.Kind.SEALED, column))).cells();
        return IntStream.range(0, cells.size())
                .mapToObj(row -> cells.get(row) instanceof Cell.Int(BigInteger rowKey)
                        ? new Cell.Text(SealedText.open(sealed.get(row).toString(), rowKey))
                        : Cell.NULL)
                .toList();
    }

    Dictionary dictionary(int column) {
        return Objects.requireNonNull(ciphers.get(column).dictionary());
    }
}
