package dev.gyre.sql.query.result;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Cursor;
import dev.gyre.sql.Rows;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.RowStream;
import dev.gyre.sql.query.client.Workspace;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.DecryptedTable;
import dev.gyre.sql.table.TableFile;
import dev.gyre.sql.table.Times;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cursor over a result's answer or a table's rows. Opening checks the key, and every checksum of the file. */
public final class CellCursor implements Cursor {
    private final List<Heading> columns;
    private final Iterator<List<Cell>> rows;
    private final Closeable file;
    private @Nullable List<Cell> row;

    private CellCursor(List<Heading> columns, Iterator<List<Cell>> rows, Closeable file) {
        this.columns = columns;
        this.rows = rows;
        this.file = file;
    }

    /** Opens a file, or a copy of all that comes through a pipe. */
    public static CellCursor open(Path file, ClientKey key) throws IOException {
        if (Files.isDirectory(file)) {
            throw new GyreException(file + " is a folder, not a query result or an encrypted table; name a file in it");
        }
        if (Files.isRegularFile(file)) {
            return open(file.toString(), Files.newByteChannel(file), key);
        }
        try (InputStream pipe = Files.newInputStream(file)) {
            return open(file.toString(), NamelessFile.of(pipe::transferTo), key);
        }
    }

    /** Takes over the channel. The name is for messages. */
    public static CellCursor open(String name, SeekableByteChannel channel, ClientKey key) throws IOException {
        try {
            ContainerReader container = ContainerReader.open(name, channel, FileKind.RESULT, FileKind.TABLE);
            return container.header().kind() == FileKind.TABLE
                    ? ofTable(TableFile.open(name, channel), key)
                    : ofResult(new ResultReader(container), key);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** The same, for a result that must be the answer to one prepared query, whose sealed plan this is. */
    public static CellCursor open(String name, SeekableByteChannel channel, ClientKey key, SealedPlan asked)
            throws IOException {
        try {
            ResultReader reader = new ResultReader(ContainerReader.open(name, channel, FileKind.RESULT));
            if (!Objects.equals(asked, reader.sealed())) {
                throw new GyreException(
                        ErrorCode.DAMAGED_FILE, name + " is the result of another query than the one that was sent");
            }
            return ofResult(reader, key);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    private static CellCursor ofResult(ResultReader reader, ClientKey key) throws IOException {
        reader.requireKey(key);
        int maxRows = reader.unseal(key);
        for (int part = 0; maxRows > 0 && part < reader.finish().parts().size(); part++) {
            new ServerRows(reader.part(part), ResultKey.of(key)).requireRoom(maxRows);
        }
        return ofResult(reader, ResultKey.of(key));
    }

    static CellCursor ofResult(ResultReader reader, ResultKey key) {
        List<AnswerColumn> answer = reader.finish().answer();
        Workspace workspace =
                new Workspace(Runtime.getRuntime().maxMemory() / 3, content -> NamelessFile.of(content::accept));
        RowStream values = reader.finish().run(part -> new ServerRows(reader.part(part), key), workspace);
        return new CellCursor(
                answer.stream()
                        .map(column -> new Heading(
                                column.name(), Type.valueOf(column.type().name()), column.scale()))
                        .toList(),
                Stream.generate(values::next)
                        .takeWhile(Objects::nonNull)
                        .map(row -> IntStream.range(0, answer.size())
                                .mapToObj(i -> answer.get(i).cell(row.get(i)))
                                .toList())
                        .iterator(),
                () -> {
                    try (reader) {
                        workspace.close();
                    }
                });
    }

    private static CellCursor ofTable(TableFile file, ClientKey key) throws IOException {
        DecryptedTable table = new DecryptedTable(file, key);
        return new CellCursor(
                file.schema().columns().stream().map(CellCursor::heading).toList(),
                IntStream.range(0, file.groups())
                        .boxed()
                        .flatMap(group -> {
                            try {
                                return table.rows(group).stream();
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        })
                        .iterator(),
                table.file());
    }

    /** How a stored column appears in a cursor. */
    public static Heading heading(Column column) {
        return new Heading(
                column.name(), Type.valueOf(SqlType.of(column.type()).name()), SqlType.scaleOf(column.type()));
    }

    /** Whether this reads a table that someone without the client key could have made. */
    public boolean isUnauthenticatedTable() {
        return file instanceof TableFile table && !table.isAuthenticated();
    }

    /** The rows that have not been read yet, for one visit. */
    public Rows remaining() {
        return new Rows() {
            @Override
            public List<String> columns() {
                return columns.stream().map(Heading::name).toList();
            }

            @Override
            public void forEach(Consumer<? super List<Cell>> action) {
                rows.forEachRemaining(action);
            }
        };
    }

    @Override
    public List<Heading> columns() {
        return columns;
    }

    @Override
    public boolean next() throws IOException {
        try {
            row = rows.hasNext() ? rows.next() : null;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        return row != null;
    }

    @Override
    public boolean isNull(int column) {
        return cell(column) instanceof Cell.Null;
    }

    @Override
    public long getLong(int column) {
        BigInteger value = as(column, Cell.Int.class, "an integer").value();
        if (value.bitLength() >= Long.SIZE) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE, columns.get(column).name() + " does not fit a long; use getBigInteger");
        }
        return value.longValue();
    }

    @Override
    public @Nullable BigInteger getBigInteger(int column) {
        return isNull(column) ? null : as(column, Cell.Int.class, "an integer").value();
    }

    @Override
    public @Nullable BigDecimal getBigDecimal(int column) {
        if (cell(column) instanceof Cell.Int(BigInteger whole)) {
            return new BigDecimal(whole);
        }
        return isNull(column)
                ? null
                : as(column, Cell.Decimal.class, "a number").value();
    }

    @Override
    public boolean getBoolean(int column) {
        return as(column, Cell.Bool.class, "a boolean").value();
    }

    @Override
    public @Nullable LocalDate getDate(int column) {
        return isNull(column) ? null : as(column, Cell.Date.class, "a date").value();
    }

    @Override
    public @Nullable LocalDateTime getTimestamp(int column) {
        return isNull(column)
                ? null
                : Times.parse(spelled(column, Type.TIMESTAMP)).local();
    }

    @Override
    public @Nullable Instant getInstant(int column) {
        return isNull(column)
                ? null
                : Times.parse(spelled(column, Type.TIMESTAMPTZ)).instant();
    }

    @Override
    public @Nullable Duration getDuration(int column) {
        return isNull(column) ? null : Times.parseInterval(spelled(column, Type.INTERVAL));
    }

    private String spelled(int column, Type type) {
        if (columns.get(column).type() != type) {
            throw mismatch(column, type.name());
        }
        return cell(column).toString();
    }

    @Override
    public @Nullable String getString(int column) {
        return isNull(column) ? null : cell(column).toString();
    }

    private Cell cell(int column) {
        if (row == null) {
            throw new IllegalStateException("the cursor is not on a row");
        }
        return row.get(column);
    }

    private <T extends Cell> T as(int column, Class<T> type, String phrase) {
        if (!type.isInstance(cell(column))) {
            throw mismatch(column, phrase);
        }
        return type.cast(cell(column));
    }

    private GyreException mismatch(int column, String wanted) {
        Heading heading = columns.get(column);
        return new GyreException(
                ErrorCode.TYPE_MISMATCH,
                heading.name() + " is " + (isNull(column) ? Type.NULL : heading.type()) + ", not " + wanted);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
