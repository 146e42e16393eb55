package dev.gyre.sql.query.syntax;

import java.util.List;

/** A query as it was written, whole or inside another. */
public sealed interface Statement permits Select, Statement.With, Statement.Combined, Statement.Listed {
    /** A query that may name the results of others as tables. Each of those may name the ones before it. */
    record With(List<From.Derived> tables, Statement body) implements Statement {}

    /** The rows of two queries together. */
    record Combined(Operator operator, boolean all, Statement left, Statement right, Position at)
            implements Statement {}

    enum Operator {
        UNION,
        INTERSECT,
        EXCEPT
    }

    /** {@code VALUES}. */
    record Listed(List<List<Syntax>> rows, Position at) implements Statement {}
}
