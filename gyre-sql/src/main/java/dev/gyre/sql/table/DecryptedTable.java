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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The rows of an open table file, decrypted a group at a time, by one thread. */
public final class DecryptedTable implements Rows {
    private final TableFile file;
    private final ClientKey key;
    private final List<TableFile> segments;
    /** The segment whose dictionaries are open, and its first group. Only one is, so that memory stays flat. */
    private int segment;

    private int firstGroup;
    private final Map<Integer, ColumnCipher> ciphers = new HashMap<>();

    /** Checks the key, every checksum and the authentication first. */
    public DecryptedTable(TableFile file, ClientKey key) throws IOException {
        this.file = file.ownedBy(key);
        this.key = key;
        this.file.verify();
        segments = this.file.segments();
        for (int column = 0; column < file.schema().size(); column++) {
            cipher(column);
        }
    }

    private ColumnCipher cipher(int index) throws IOException {
        ColumnCipher cipher = ciphers.get(index);
        if (cipher == null) {
            Column column = file.schema().column(index);
            cipher = new ColumnCipher(
                    column,
                    column.hasDictionary()
                            ? segments.get(segment).dictionary(index).open(key)
                            : null);
            ciphers.put(index, cipher);
        }
        return cipher;
    }

    private void moveTo(int group) {
        while (group < firstGroup) {
            firstGroup -= segments.get(--segment).groups();
            ciphers.clear();
        }
        while (group >= firstGroup + segments.get(segment).groups()) {
            firstGroup += segments.get(segment++).groups();
            ciphers.clear();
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
        for (int column = 0; column < file.schema().size(); column++) {
            columns.add(cells(group, column));
        }
        return IntStream.range(0, file.rows(group))
                .mapToObj(row -> columns.stream().map(cells -> cells.get(row)).toList())
                .toList();
    }

    List<Cell> cells(int group, int column) throws IOException {
        moveTo(group);
        List<Cell> cells = cipher(column).decrypt(file.read(group, column), key);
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
}
