package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.result.Finish;
import dev.gyre.sql.query.result.TextDomain;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked query: what the server computes, and how the key's holder finishes. An expression's
 * inputs are the table's columns.
 *
 * @param clearFilter rows that fail it are dropped before any bootstrap
 * @param secretFilter rows that fail it are blanked, or add nothing to their group
 * @param columns the server's result: values, one row for each of the table's; or keys and
 *     measures, one row for each group that could exist
 */
public record Plan(Expr clearFilter, Expr secretFilter, List<Column> columns, Finish finish) {
    /** The most groups that encrypted keys may make. Every row is tested against each. */
    public static final int MAX_SECRET_GROUPS = 1_024;

    /** One column of the server's result. */
    public sealed interface Column {
        Expr value();
    }

    /** A column that a program computes, if it is secret, and otherwise the server in the clear. */
    public sealed interface Output extends Column {
        boolean secret();

        /** What its type must hold. */
        Range range();
    }

    /** A value for each row. If secret, it is 0 where it would be NULL and where the row is blanked. */
    public record Value(Expr value, boolean secret, Range range) implements Output {}

    /** A reduction of a group's values that are not NULL. If secret, it is meaningless where there are none. */
    public record Measure(Reducer reducer, Expr value, boolean secret, Range range) implements Output {}

    /** A key on clear columns. The server sorts the rows by it, at no cost in bootstraps. */
    public record ClearKey(Expr value) implements Column {}

    /**
     * An encrypted key. The server makes a group for every value that it could have.
     *
     * @param candidates those values, or for text its codes; null stands for NULL
     */
    public record SecretKey(Expr value, List<@Nullable BigInteger> candidates) implements Column {}

    public boolean aggregates() {
        return finish.grouping() != null;
    }

    /** The codes of a column that holds encrypted text. */
    public @Nullable TextDomain domain(int column) {
        return finish.domains().get(column);
    }

    /** How many groups the encrypted keys make. */
    public int secretGroups() {
        return columns.stream()
                .mapToInt(column ->
                        column instanceof SecretKey key ? key.candidates().size() : 1)
                .reduce(1, Math::multiplyExact);
    }

    /** Which candidate a secret key has in a group. Groups count through the keys like digits, the first fastest. */
    public @Nullable BigInteger candidate(int column, int group) {
        int rest = group;
        for (int i = 0; i <= column; i++) {
            if (columns.get(i) instanceof SecretKey key) {
                if (i == column) {
                    return key.candidates().get(rest % key.candidates().size());
                }
                rest /= key.candidates().size();
            }
        }
        throw new IllegalArgumentException("column " + column + " is not a secret key");
    }

    /** How many rows that pass the clear filter are enough to answer. */
    public long rowsNeeded() {
        boolean firstRowsDo = !aggregates()
                && secretFilter.isTrue()
                && !finish.distinct()
                && finish.order().isEmpty();
        return firstRowsDo && finish.limit() < Long.MAX_VALUE ? finish.offset() + finish.limit() : Long.MAX_VALUE;
    }
}
