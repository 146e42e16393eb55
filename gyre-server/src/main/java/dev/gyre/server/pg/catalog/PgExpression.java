package dev.gyre.server.pg.catalog;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parsed expression.
 *
 * @param label the name of its column, if it has no alias
 * @param isColumn whether it is a bare name, which in {@code ORDER BY} may be an alias
 */
record PgExpression(String label, boolean isColumn, Body body) {
    static final String UNNAMED = "?column?";

    interface Body {
        @Nullable
        Object at(PgRow row);
    }

    /** A number, which in {@code ORDER BY} and {@code GROUP BY} is a position. */
    record Constant(@Nullable Object value) implements Body {
        @Override
        public @Nullable Object at(PgRow row) {
            return value;
        }
    }

    /** A key of {@code ORDER BY}. */
    record SortKey(PgExpression value, boolean descending) {
        static Comparator<PgRow> order(List<SortKey> keys) {
            return (a, b) -> {
                for (SortKey key : keys) {
                    int order = PgValues.ORDER.compare(key.value.at(a), key.value.at(b));
                    if (order != 0) {
                        return key.descending ? -order : order;
                    }
                }
                return 0;
            };
        }
    }

    static PgExpression of(Body body) {
        return of(UNNAMED, body);
    }

    static PgExpression of(String label, Body body) {
        return new PgExpression(label, false, body);
    }

    static PgExpression constant(@Nullable Object value) {
        return of(new Constant(value));
    }

    static List<@Nullable Object> values(List<PgExpression> expressions, PgRow row) {
        List<@Nullable Object> values = new ArrayList<>();
        expressions.forEach(expression -> values.add(expression.at(row)));
        return values;
    }

    @Nullable
    Object at(PgRow row) {
        return body.at(row);
    }

    boolean holds(PgRow row) {
        return PgValues.isTrue(at(row));
    }
}
