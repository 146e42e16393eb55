package dev.gyre.sql.query.expr;

import org.jspecify.annotations.Nullable;

/** The ways to combine rows. Each is associative, so partial results merge as rows do. Result files hold these names. */
public enum Reducer {
    SUM,
    MIN,
    MAX,
    /** All the values, as a {@link Distribution}. Only the key holder has this. */
    COLLECT;

    /** Two {@linkplain Values clear values} as one. NULLs are skipped. COLLECT adds to the first in place. */
    public @Nullable Object combine(@Nullable Object a, @Nullable Object b) {
        if (this == COLLECT && b != null) {
            return (a == null ? new Distribution() : Distribution.of(a)).add(b);
        }
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        return switch (this) {
            case SUM -> Values.number(a).add(Values.number(b));
            case MIN -> Values.compare(a, b) <= 0 ? a : b;
            default -> Values.compare(a, b) >= 0 ? a : b;
        };
    }
}
