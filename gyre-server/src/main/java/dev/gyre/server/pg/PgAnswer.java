package dev.gyre.server.pg;

import dev.gyre.Progress;
import dev.gyre.server.pg.catalog.PgType;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a statement with values for its parameters gives. It comes in two steps. {@link #fetch} does all that the server
 * can see, and {@link #next} all that depends on decrypted values.
 */
interface PgAnswer extends Closeable {
    /** A column of the rows. */
    record Field(String name, PgType type) {}

    /** None for a command. */
    List<Field> fields();

    /** Whether a column holds whole numbers, however wide. */
    default boolean isInteger(int column) {
        return fields().get(column).type() == PgType.INT8;
    }

    /** Gets the whole encrypted result, if there is one, and returns the server's notes. Throwing from the progress cancels. */
    default List<String> fetch(Progress progress) throws IOException {
        return List.of();
    }

    /** The next row, or null after the last. */
    @Nullable
    List<@Nullable Object> next() throws IOException;

    /** Carries out a command, and gives the tag that tells the client that the statement is complete. */
    default String complete(long rows) {
        return "SELECT " + rows;
    }

    @Override
    default void close() throws IOException {}
}
