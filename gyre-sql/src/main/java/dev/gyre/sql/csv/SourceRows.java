package dev.gyre.sql.csv;

import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.table.TableSource;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Predicate;

/** Named columns whose rows have yet to be given a schema: a CSV file's, or values that have types of their own. */
interface SourceRows extends Closeable {
    /** What to call the source in a message. */
    String name();

    List<String> names();

    /** Whether leaving a column out would lose anything. */
    default boolean matters(int column) {
        return true;
    }

    /**
     * Finds the chosen columns' types, and checks every row.
     *
     * @param needed a column that cannot be read is left out, unless its name passes this
     */
    TableSource table(
            SequencedMap<Integer, ColumnSelection.Choice> chosen,
            CsvOptions options,
            Predicate<String> needed,
            boolean appending)
            throws IOException;
}
