package dev.gyre.internal.circuit;

import dev.gyre.IntType;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.ir.Scalar;
import java.util.List;

/** A stretch of a circuit. Parts run in order. */
public sealed interface Part {
    /** Bootstrap outputs, each after those that it reads. */
    record Lookups(List<Source> sources) implements Part {}

    /** Copies that run at once, so none reads what another writes. */
    record Stores(List<Store> stores) implements Part {}

    record Store(Block value, Source target) {}

    /** Fills a buffer of one row with an entry of an array. */
    record Slice(Op.Input array, Buffer from, Scalar index, Buffer to) implements Part {}

    /** Fills a buffer of one row with a clear number. */
    record Load(Scalar value, IntType type, Buffer to) implements Part {}

    record Loop(Scalar count, List<Part> body) implements Part {}

    record Branch(Scalar condition, List<Part> ifTrue, List<Part> ifFalse) implements Part {}
}
