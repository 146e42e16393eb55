package dev.gyre.sql.query.syntax;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.SqlType;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression as it was written: names are not resolved, and types are not checked. */
public sealed interface Syntax {
    /** The most levels that an expression may have, as it is written and as it is computed. */
    int MAX_DEPTH = 600;

    /** Where a message about this expression points: at its operator, if it has one. */
    Position at();

    default List<Syntax> operands() {
        return List.of();
    }

    /** Whether this expression, or any within it, passes the test. */
    default boolean contains(Predicate<Syntax> test) {
        for (Syntax operand : operands()) {
            if (operand.contains(test)) {
                return true;
            }
        }
        return test.test(this);
    }

    /** Names one column, or all. */
    sealed interface Reference extends Syntax {
        /** What stood before the last dot, if there was one. */
        @Nullable
        String table();
    }

    /**
     * A column or an alias, without quotes.
     *
     * @param quoted whether it was written in quotes
     */
    record Name(@Nullable String table, String name, boolean quoted, Position at) implements Reference {
        /** A name as SQL must write it. */
        public static String spell(String name) {
            return name.matches("[\\p{L}_][\\p{L}\\p{N}_]*") ? name : '"' + name.replace("\"", "\"\"") + '"';
        }
    }

    /** All the columns, as an item of {@code SELECT}. */
    record Star(@Nullable String table, Position at) implements Reference {}

    record Literal(Cell value, Position at) implements Syntax {}

    /** A constant span of the calendar. A year is 12 months. */
    record Interval(long amount, boolean months, Position at) implements Syntax {}

    record Cast(Syntax operand, SqlType type, OptionalInt scale, Position at) implements Syntax {
        @Override
        public List<Syntax> operands() {
            return List.of(operand);
        }
    }

    /**
     * A function or an operator. {@code NOT IN} and its like are {@code NOT} of the plain form, and {@code COUNT(*)} is
     * {@code COUNT(TRUE)}.
     *
     * @param name in upper case, as the planner's table of functions has it
     */
    record Call(String name, boolean distinct, List<Syntax> operands, Position at) implements Syntax {}

    /**
     * A query inside an expression. {@code IN} is {@code = ANY}, and {@code ALL} is {@code NOT} of the opposite {@code ANY}.
     *
     * @param test empty for its value, "EXISTS", or the comparison of the one operand with {@code ANY} of its rows
     */
    record Subquery(String test, List<Syntax> operands, Statement query, Position at) implements Syntax {}

    /** A function over a window. The call itself is none of its operands, as it aggregates no group. */
    record Windowed(Call call, Over over, Position at) implements Syntax {
        @Override
        public List<Syntax> operands() {
            return Stream.concat(call.operands().stream(), over.keys().stream()).toList();
        }
    }
}
