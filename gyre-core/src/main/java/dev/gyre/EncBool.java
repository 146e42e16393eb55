package dev.gyre;

import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.ir.Op.Binary;
import java.math.BigInteger;

/** An encrypted boolean in a program that is being traced. Nothing can branch on it: use {@link #select}. */
public final class EncBool extends EncValue {
    EncBool(Scope scope, Node node) {
        super(scope, node);
    }

    /** Negation, which costs no bootstrap. */
    public EncBool not() {
        return recorder().bool(Op.Unary.NOT, this);
    }

    /** Conjunction. A chain of them takes one bootstrap for five conditions. */
    public EncBool and(EncBool other) {
        return recorder().bool(Binary.AND, this, other);
    }

    /** As {@link #and(EncBool)}, with a constant. */
    public EncBool and(boolean other) {
        return and(recorder().constant(other));
    }

    /** Disjunction, which chains as cheaply as {@link #and(EncBool)}. Both sides are always computed. */
    public EncBool or(EncBool other) {
        return not().and(other.not()).not();
    }

    /** As {@link #or(EncBool)}, with a constant. */
    public EncBool or(boolean other) {
        return or(recorder().constant(other));
    }

    /** Whether exactly one is true. */
    public EncBool xor(EncBool other) {
        return recorder().bool(Binary.XOR, this, other);
    }

    /** As {@link #xor(EncBool)}, with a constant. */
    public EncBool xor(boolean other) {
        return other ? not() : this;
    }

    /** Whether both are true or both are false. */
    public EncBool eq(EncBool other) {
        return xor(other).not();
    }

    /** As {@link #eq(EncBool)}, with a constant. */
    public EncBool eq(boolean other) {
        return xor(!other);
    }

    /** The same as {@link #xor(EncBool)}. */
    public EncBool ne(EncBool other) {
        return xor(other);
    }

    /** As {@link #ne(EncBool)}, with a constant. */
    public EncBool ne(boolean other) {
        return xor(other);
    }

    /** {@code this ? ifTrue : ifFalse}. Both sides are computed, and must have one type. */
    public EncInt select(EncInt ifTrue, EncInt ifFalse) {
        return (EncInt) choose(ifTrue, ifFalse);
    }

    /** {@code this ? ifTrue : ifFalse}, at half the cost of two encrypted sides. The constant must fit the type. */
    public EncInt select(EncInt ifTrue, long ifFalse) {
        return select(ifTrue, ifTrue.constant(ifFalse));
    }

    /** {@code this ? ifTrue : ifFalse}, at half the cost of two encrypted sides. The constant must fit the type. */
    public EncInt select(long ifTrue, EncInt ifFalse) {
        return select(ifFalse.constant(ifTrue), ifFalse);
    }

    /** {@code this ? ifTrue : ifFalse}. */
    public EncBool select(EncBool ifTrue, EncBool ifFalse) {
        return (EncBool) choose(ifTrue, ifFalse);
    }

    EncValue choose(EncValue ifTrue, EncValue ifFalse) {
        ifTrue.requireSameType(ifFalse, "select");
        return recorder().record(new Op.Select(), ifTrue.type(), this, ifTrue, ifFalse);
    }

    /** 1 for true and 0 for false, at no cost. The type must hold 1, which {@code signed(1)} does not. */
    public EncInt cast(IntType type) {
        type.require(BigInteger.ONE);
        return recorder().integer(new Op.Cast(), type, this);
    }

    @Override
    public EncBool everyRow() {
        return (EncBool) broadcast();
    }

    /** The number of rows that are true, as a single value. It wraps if the type is too narrow. */
    public EncInt count(IntType resultType) {
        return cast(resultType).sum(resultType);
    }

    /** Whether some row is true, as a single value: false if there are no rows. */
    public EncBool any() {
        return recorder().bool(Op.Reduce.MAX, everyRow());
    }

    /** Whether every row is true, as a single value: true if there are no rows. */
    public EncBool all() {
        return recorder().bool(Op.Reduce.MIN, everyRow());
    }

    /** As {@link EncInt#sortedBy}. */
    public EncBool sortedBy(EncInt key) {
        return (EncBool) inOrderOf(key, false, Node.ALL_ROWS);
    }

    /** As {@link EncInt#topBy}. */
    public EncBool topBy(EncInt key, long k) {
        return (EncBool) inOrderOf(key, true, k);
    }
}
