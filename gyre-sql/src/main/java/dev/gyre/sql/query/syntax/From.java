package dev.gyre.sql.query.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code FROM} reads, as it was written. */
public sealed interface From {
    Position at();

    /** A table's other name, and new names for its first columns. */
    record Alias(@Nullable String name, List<String> columns) {}

    record Named(String table, Alias alias, Position at) implements From {}

    /** {@code GENERATE_SERIES}: from a first value to a last, in steps. */
    record Series(List<Syntax> arguments, Alias alias, Position at) implements From {}

    /** A query as a table. */
    record Derived(Statement query, Alias alias, Position at) implements From {}

    /**
     * Two tables side by side. With no condition and no columns, every row pairs with every row.
     *
     * @param using the columns that must be equal; if it is natural, those are all that have the same name
     */
    record Joined(
            Kind kind, From left, From right, @Nullable Syntax on, List<String> using, boolean natural, Position at)
            implements From {}

    enum Kind {
        INNER,
        LEFT,
        RIGHT,
        FULL
    }
}
