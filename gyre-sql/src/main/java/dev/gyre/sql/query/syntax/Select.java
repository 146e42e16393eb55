package dev.gyre.sql.query.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement as it was written.
 *
 * @param limit {@code Long.MAX_VALUE} if there is none
 * @param references every name of a column in it, and every {@code *} that stands for all
 */
public record Select(
        boolean distinct,
        List<Item> items,
        From from,
        @Nullable Syntax where,
        List<Item> groupBy,
        @Nullable Syntax having,
        List<Sort> orderBy,
        long offset,
        long limit,
        List<Syntax.Reference> references) {

    /** An expression with its text. */
    public record Item(Syntax value, String text, @Nullable String alias) {}

    public record From(String table, @Nullable String alias, Position at) {}

    public record Sort(Syntax value, boolean descending, boolean nullsFirst) {}
}
