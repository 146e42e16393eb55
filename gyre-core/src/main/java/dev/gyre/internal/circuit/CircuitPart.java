package dev.gyre.internal.circuit;

import dev.gyre.IntType;
import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Op;
import java.util.List;

/** A stretch of a circuit. Parts run in order. */
public sealed interface CircuitPart {
    /** Bootstrap outputs, each after those that it reads. */
    record Lookups(List<Source> sources) implements CircuitPart {}

    /** Copies that run at once, so none reads what another writes. */
    record Stores(List<Store> stores) implements CircuitPart {}

    record Store(Block value, Source target) {}

    /** Fills a buffer of one row with an entry of an array. */
    record Slice(Op.Input array, BlockArray from, ClearExpression index, BlockArray to) implements CircuitPart {}

    /** Fills a buffer of one row with a clear number. */
    record Load(ClearExpression value, IntType type, BlockArray to) implements CircuitPart {}

    record Loop(ClearExpression count, List<CircuitPart> body) implements CircuitPart {}

    record Branch(ClearExpression condition, List<CircuitPart> ifTrue, List<CircuitPart> ifFalse)
            implements CircuitPart {}
}
