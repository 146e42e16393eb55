package dev.gyre.sql.query.expr;

import org.jspecify.annotations.Nullable;

/** The ways to combine rows. Each is associative, so partial results merge as rows do. Result files hold these names. */
public enum Reducer {
    SUM,
    MIN,
    MAX;

    /** Two {@linkplain Values clear values} as one. NULLs are skipped. */
    public @Nullable Object combine(@Nullable Object a, @Nullable Object b) {
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        return switch (this) {
            case SUM -> Values.number(a).add(Values.number(b));
            case MIN -> Values.compare(a, b) <= 0 ? a : b;
            case MAX -> Values.compare(a, b) >= 0 ? a : b;
        };
    }
}
