package dev.gyre.sql.table;

import dev.gyre.sql.Rows;
import java.util.List;

/** Clear rows that are to be encrypted. They can be visited more than once, and every cell fits its column. */
public interface TableSource extends Rows {
    /** What to call the source in a message. */
    String name();

    Schema schema();

    long rows();

    /** The distinct values of a column that {@linkplain Column#hasDictionary has a dictionary}. */
    Dictionary dictionary(int column);

    @Override
    default List<String> columns() {
        return schema().names();
    }
}
