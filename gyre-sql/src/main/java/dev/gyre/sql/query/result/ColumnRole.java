package dev.gyre.sql.query.result;

import dev.gyre.sql.query.expr.Reducer;
import org.jspecify.annotations.Nullable;

/** How one column of a group's several rows in a result becomes one value. Result files hold these ordinals. */
public enum ColumnRole {
    /** Rows belong to one group if their keys are equal. */
    KEY,
    SUM,
    MIN,
    MAX;

    public static ColumnRole of(Reducer reducer) {
        return valueOf(reducer.name());
    }

    @Nullable
    Object combine(@Nullable Object a, @Nullable Object b) {
        return this == KEY ? a : Reducer.valueOf(name()).combine(a, b);
    }
}
