package dev.gyre.sql.query.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement as it was written, with {@code *} spelled out.
 *
 * @param limit {@code Long.MAX_VALUE} if there is none
 */
public record Select(
        boolean distinct,
        List<Item> items,
        @Nullable Syntax where,
        List<Syntax> groupBy,
        @Nullable Syntax having,
        List<Sort> orderBy,
        long offset,
        long limit) {

    /** One column of the answer, under its alias, its column's name, or its own text. */
    public record Item(Syntax value, String name) {}

    public record Sort(Syntax value, boolean descending, boolean nullsFirst) {}
}
