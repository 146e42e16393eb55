package dev.gyre.sql.query.syntax;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.SqlType;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** An expression as it was written: names are not resolved, and types are not checked. */
public sealed interface Syntax {
    /** Where a message about this expression points: at its operator, if it has one. */
    Position at();

    default List<Syntax> operands() {
        return List.of();
    }

    /** Whether this expression, or any within it, passes the test. */
    default boolean contains(Predicate<Syntax> test) {
        return test.test(this) || operands().stream().anyMatch(operand -> operand.contains(test));
    }

    /**
     * A column or an alias, without quotes.
     *
     * @param qualified whether a table's name stood before it, so that it cannot be an alias
     * @param quoted whether it was written in double quotes
     */
    record Name(String name, boolean qualified, boolean quoted, Position at) implements Syntax {
        Name(String name, Position at) {
            this(name, false, false, at);
        }

        /** A name as SQL must write it. */
        public static String spell(String name) {
            return name.matches("[\\p{L}_][\\p{L}\\p{N}_]*") ? name : '"' + name.replace("\"", "\"\"") + '"';
        }
    }

    record Literal(Cell value, Position at) implements Syntax {}

    /** A constant span of the calendar. A year is 12 months. */
    record Interval(long amount, boolean months, Position at) implements Syntax {}

    record Cast(Syntax operand, SqlType kind, OptionalInt scale, Position at) implements Syntax {
        @Override
        public List<Syntax> operands() {
            return List.of(operand);
        }
    }

    record Call(Form form, List<Syntax> operands, Position at) implements Syntax {}

    /** A function across rows. Only {@code COUNT(*)} has no operand. */
    record Aggregate(Function function, boolean distinct, List<Syntax> operands, Position at) implements Syntax {
        public enum Function {
            COUNT,
            SUM,
            AVG,
            MIN,
            MAX
        }
    }
}
