package dev.gyre.sql.query.bootstrap;

import dev.gyre.IntType;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.method.DictionaryLookup;
import dev.gyre.sql.query.method.ScannedValues;

/** An input of the row program, and where its data comes from. */
sealed interface RowInput {
    String name();

    /** An encrypted column's values, or the booleans that say which are there. */
    record Stored(int column, boolean presence) implements RowInput {
        @Override
        public String name() {
            return (presence ? "present " : "column ") + column;
        }
    }

    /** An expression of clear columns, which the server evaluates for each row. NULL is fed as 0. */
    record Computed(Expr value, IntType type) implements RowInput {
        @Override
        public String name() {
            return "clear " + value.id();
        }
    }

    /** A literal's code in a column's dictionary, or the boolean that says it is there: one value for all rows. */
    record Word(int column, String literal, boolean presence) implements RowInput {
        @Override
        public String name() {
            return DictionaryLookup.output(column, literal, presence);
        }
    }

    /** The hidden constant that starts at a bit, or that bit of a hidden set: one value for all rows. */
    record Hidden(int bit, IntType type) implements RowInput {
        @Override
        public String name() {
            return "hidden " + bit;
        }
    }

    /** What a scan has computed. */
    record Scanned(ScannedValues scan) implements RowInput {
        @Override
        public String name() {
            return "scanned " + scan.value().id();
        }
    }

    /** Whether an expression of clear columns is not NULL. */
    record Known(Expr value) implements RowInput {
        @Override
        public String name() {
            return "known " + value.id();
        }
    }
}
