package dev.gyre.sql.csv;

import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's schema with the columns that a schema file names declared anew. The others stay as they are.
 *
 * @param confirmed whether the owner is known to have chosen every clear column
 */
public record SchemaChange(Schema schema, boolean confirmed) {
    /** The table must be {@linkplain TableFile#ownedBy opened by its owner}. */
    public static SchemaChange of(TableFile table, @Nullable Path file, ClientKey key) throws IOException {
        List<Column> columns = new ArrayList<>(table.schema().columns());
        Set<Integer> chosen = new HashSet<>();
        if (file != null) {
            boolean trusted = SchemaFile.isOwners(file, key);
            Set<Integer> named = new HashSet<>();
            for (ColumnSelection.Choice choice : SchemaFile.read(file)) {
                int index = table.schema()
                        .indexOf(choice.name())
                        .orElseThrow(() -> new GyreException(
                                ErrorCode.UNDEFINED_COLUMN,
                                file + " names the column " + Cells.quote(choice.name()) + ", which " + table.name()
                                        + " does not have"));
                if (!named.add(index)) {
                    throw new GyreException(file + " names the column " + choice.name() + " twice; remove one");
                }
                Column before = columns.get(index);
                Declaration after = choice.declaration();
                for (Exposure exposure : Exposure.values()) {
                    if (!trusted && exposure.of(after) && !exposure.of(Declaration.of(before))) {
                        throw new GyreException(
                                ErrorCode.NOT_PERMITTED,
                                file + " says that column " + before.name() + " " + exposure.state
                                        + ", but anyone may have written that table; say so in a schema of text");
                    }
                }
                columns.set(
                        index,
                        after.column(
                                before.name(),
                                Objects.requireNonNull(after.type()),
                                Objects.requireNonNull(after.nullable())));
            }
            chosen.addAll(trusted ? named : Set.of());
        }
        return new SchemaChange(
                new Schema(columns),
                table.vouchesForSchema()
                        || IntStream.range(0, columns.size())
                                .allMatch(i -> !columns.get(i).clear() || chosen.contains(i)));
    }
}
