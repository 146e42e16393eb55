package dev.gyre;

import dev.gyre.internal.ir.ClearExpression.Operator;

/** A condition on {@link ClearInt}s, which {@link Tracer#branch} can follow. */
public final class ClearBool {
    /** 1 for true and 0 for false. */
    final ClearInt value;

    ClearBool(ClearInt value) {
        this.value = value;
    }

    /** Negation. */
    public ClearBool not() {
        return value.eq(0);
    }

    /** Like {@code &&}: the right side is evaluated only if the left is true. */
    public ClearBool and(ClearBool other) {
        return new ClearBool(value.apply(Operator.AND, other.value));
    }

    /** Like {@code ||}: the right side is evaluated only if the left is false. */
    public ClearBool or(ClearBool other) {
        return not().and(other.not()).not();
    }
}
