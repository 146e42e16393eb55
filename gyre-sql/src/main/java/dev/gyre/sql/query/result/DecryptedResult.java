package dev.gyre.sql.query.result;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.internal.Access;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.ClientPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The answer in a result file. Each visit reads, decrypts and finishes it anew, a batch at a time. */
public final class DecryptedResult implements Rows {
    private final Path file;
    private final ClientKey key;
    private final List<String> columns;

    private DecryptedResult(Path file, ClientKey key, List<String> columns) {
        this.file = file;
        this.key = key;
        this.columns = columns;
    }

    /** Checks the key, and every checksum of the file. */
    public static Rows open(Path file, ClientKey key) throws IOException {
        try (ResultReader reader = new ResultReader(file)) {
            reader.key().require(Access.keyId(key), file.toString(), "the client key");
            return new DecryptedResult(file, key, names(reader.finish()));
        }
    }

    static List<String> names(ClientPlan finish) {
        return finish.answer().stream().map(AnswerColumn::name).toList();
    }

    @Override
    public List<String> columns() {
        return columns;
    }

    @Override
    public void forEach(Consumer<? super List<Cell>> action) {
        try (ResultReader reader = new ResultReader(file)) {
            reader.key().require(Access.keyId(key), file.toString(), "the client key");
            if (!names(reader.finish()).equals(columns)) {
                throw new GyreException(file + " was replaced while it was being read; decrypt it again");
            }
            List<AnswerColumn> answer = reader.finish().answer();
            reader.finish()
                    .run(new ServerRows(reader, key))
                    .forEachRemaining(row -> action.accept(IntStream.range(0, answer.size())
                            .mapToObj(i -> answer.get(i).cell(row.get(i)))
                            .toList()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
