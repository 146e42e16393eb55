package dev.gyre.sql.table;

import dev.gyre.Ciphertext;
import dev.gyre.sql.Cell;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One column of one row group, as the server sees it. */
public sealed interface ColumnData {
    /**
     * Encrypted cells.
     *
     * @param values booleans for a boolean column, else integers of the type's width; 0 under a NULL
     * @param present in a nullable column, true where there is a value
     */
    record Encrypted(Ciphertext values, @Nullable Ciphertext present) implements ColumnData {
        /** Those of one or more row groups, end to end. */
        public static Encrypted concat(List<Encrypted> groups) {
            List<Ciphertext> present = groups.stream()
                    .flatMap(group -> Stream.ofNullable(group.present()))
                    .toList();
            return new Encrypted(
                    Ciphertext.concat(groups.stream().map(Encrypted::values).toList()),
                    present.isEmpty() ? null : Ciphertext.concat(present));
        }
    }

    /** The cells of a column that was left unencrypted. Those of a {@link ColumnType.Spelled} type are its integers. */
    record Clear(List<Cell> cells) implements ColumnData {}
}
