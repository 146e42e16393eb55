package dev.gyre.server.pg.catalog;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows in memory. Each has a value for each field. */
public record PgRelation(List<Field> fields, List<List<@Nullable Object>> rows) {
    private static final int MAX_ROWS = 2_000_000;

    /** A column, with the name or alias of its table. */
    public record Field(String table, String name) {}

    static PgRelation of(String table, List<String> names, List<List<@Nullable Object>> rows) {
        return new PgRelation(names.stream().map(name -> new Field(table, name)).toList(), rows);
    }

    static void requireSmall(long rows) {
        if (rows > MAX_ROWS) {
            throw new GyreException(ErrorCode.LIMIT_EXCEEDED, "a query of the catalog may make " + MAX_ROWS + " rows");
        }
    }

    /** Under another name, and with the first columns renamed. */
    PgRelation as(String table, List<String> names) {
        return of(
                table,
                IntStream.range(0, fields.size())
                        .mapToObj(i ->
                                i < names.size() ? names.get(i) : fields.get(i).name())
                        .toList(),
                rows);
    }

    /** The place of a column, of any table if none is named, or -1. */
    static int indexOf(List<Field> fields, @Nullable String table, String name) {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).name().equals(name)
                    && (table == null || fields.get(i).table().equals(table))) {
                return i;
            }
        }
        return -1;
    }
}
