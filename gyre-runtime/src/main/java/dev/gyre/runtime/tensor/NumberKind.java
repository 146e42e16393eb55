package dev.gyre.runtime.tensor;

import static dev.gyre.runtime.ElementType.COMPLEX;
import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.FLOAT;
import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.runtime.ElementType;
import java.util.Map;
import java.util.Set;

/** The kinds of number that a contraction's result can hold. */
enum NumberKind {
    F32("f32"),
    F64("f64"),
    I64("i64"),
    C128("c128");

    /** In the names of the GPU kernels. */
    final String suffix;

    NumberKind(String suffix) {
        this.suffix = suffix;
    }

    static NumberKind of(ElementType<?> a, ElementType<?> b, ElementType<?> c) {
        NumberKind result = find(c);
        Set<ElementType<?>> allowed = result == C128 ? Set.of(COMPLEX, DOUBLE) : Set.of(c);
        if (!allowed.contains(a) || !allowed.contains(b)) {
            throw new IllegalArgumentException("cannot contract " + a + " with " + b + " into " + c
                    + ": the types must be the same, except that double may go into complex");
        }
        return result;
    }

    static NumberKind find(ElementType<?> type) {
        NumberKind found = Map.<ElementType<?>, NumberKind>of(FLOAT, F32, DOUBLE, F64, LONG, I64, COMPLEX, C128)
                .get(type);
        if (found == null) {
            throw new IllegalArgumentException("a contraction takes float, double, long or complex, not " + type);
        }
        return found;
    }
}
