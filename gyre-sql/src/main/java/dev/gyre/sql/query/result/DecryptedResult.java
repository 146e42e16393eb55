package dev.gyre.sql.query.result;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.internal.Access;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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

    static List<String> names(Finish finish) {
        return finish.fields().stream().map(Field::name).toList();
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
            read(reader, new Answer(reader.finish(), action));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void read(ResultReader reader, Answer answer) {
        Finish finish = reader.finish();
        Groups groups = finish.grouping() == null ? null : new Groups(finish.grouping());
        for (ServerRows rows = new ServerRows(reader, key); !answer.isComplete() && rows.hasNext(); ) {
            List<@Nullable Object> scanned = finish.scan().evaluate(rows.next()::get);
            if (groups == null) {
                answer.offer(scanned);
            } else {
                groups.add(scanned);
            }
        }
        if (groups != null) {
            groups.forEachCandidate(answer::offer);
        }
        answer.end();
    }
}
