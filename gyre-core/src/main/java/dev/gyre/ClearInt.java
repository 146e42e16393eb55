package dev.gyre;

import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.ClearExpression.Operator;

/**
 * A {@code long} that the server knows when the program runs, but not when it is traced: a {@linkplain Tracer#scalar
 * scalar input}, an array's length or a loop's index. Overflow, or a zero divisor, fails the run. Written out in
 * full, its formula may have at most {@value #MAX_OPERATIONS} operations.
 */
public final class ClearInt {
    private static final int MAX_OPERATIONS = ClearExpression.MAX_OPERATIONS;

    final Scope scope;
    final ClearExpression scalar;

    ClearInt(Scope scope, ClearExpression scalar) {
        this.scope = scope;
        this.scalar = scalar;
    }

    /** The exact sum. */
    public ClearInt add(ClearInt other) {
        return apply(Operator.ADD, other);
    }

    /** As {@link #add(ClearInt)}, with a constant. */
    public ClearInt add(long other) {
        return add(literal(other));
    }

    /** The exact difference. */
    public ClearInt subtract(ClearInt other) {
        return apply(Operator.SUBTRACT, other);
    }

    /** As {@link #subtract(ClearInt)}, with a constant. */
    public ClearInt subtract(long other) {
        return subtract(literal(other));
    }

    /** The exact product. */
    public ClearInt multiply(ClearInt other) {
        return apply(Operator.MULTIPLY, other);
    }

    /** As {@link #multiply(ClearInt)}, with a constant. */
    public ClearInt multiply(long other) {
        return multiply(literal(other));
    }

    /** The quotient, rounded towards zero. */
    public ClearInt divide(ClearInt other) {
        return apply(Operator.DIVIDE, other);
    }

    /** As {@link #divide(ClearInt)}, with a constant. */
    public ClearInt divide(long other) {
        return divide(literal(other));
    }

    /** The remainder, which has the sign of this value. */
    public ClearInt remainder(ClearInt other) {
        return apply(Operator.REMAINDER, other);
    }

    /** As {@link #remainder(ClearInt)}, with a constant. */
    public ClearInt remainder(long other) {
        return remainder(literal(other));
    }

    /** Whether the two are equal. */
    public ClearBool eq(ClearInt other) {
        return new ClearBool(apply(Operator.EQ, other));
    }

    /** As {@link #eq(ClearInt)}, with a constant. */
    public ClearBool eq(long other) {
        return eq(literal(other));
    }

    /** Whether the two differ. */
    public ClearBool ne(ClearInt other) {
        return eq(other).not();
    }

    /** As {@link #ne(ClearInt)}, with a constant. */
    public ClearBool ne(long other) {
        return eq(other).not();
    }

    /** Whether this is less. */
    public ClearBool lt(ClearInt other) {
        return new ClearBool(apply(Operator.LT, other));
    }

    /** As {@link #lt(ClearInt)}, with a constant. */
    public ClearBool lt(long other) {
        return lt(literal(other));
    }

    /** Whether this is less or equal. */
    public ClearBool le(ClearInt other) {
        return gt(other).not();
    }

    /** As {@link #le(ClearInt)}, with a constant. */
    public ClearBool le(long other) {
        return gt(other).not();
    }

    /** Whether this is greater. */
    public ClearBool gt(ClearInt other) {
        return other.lt(this);
    }

    /** As {@link #gt(ClearInt)}, with a constant. */
    public ClearBool gt(long other) {
        return gt(literal(other));
    }

    /** Whether this is greater or equal. */
    public ClearBool ge(ClearInt other) {
        return lt(other).not();
    }

    /** As {@link #ge(ClearInt)}, with a constant. */
    public ClearBool ge(long other) {
        return lt(other).not();
    }

    /** This number as a single value to compute with. If it does not fit the type, the run fails. */
    public EncInt cast(IntType type) {
        return scope.recorder().load(this, type);
    }

    ClearInt apply(Operator operator, ClearInt other) {
        Recorder recorder = scope.recorder();
        ClearExpression result = new ClearExpression.Binary(operator, recorder.resolve(this), recorder.resolve(other));
        if (result.operations() > MAX_OPERATIONS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a clear value takes more than " + MAX_OPERATIONS
                            + " operations: work it out before the run, and give it as a scalar input");
        }
        return recorder.clear(result);
    }

    private ClearInt literal(long value) {
        return scope.recorder().literal(value);
    }
}
