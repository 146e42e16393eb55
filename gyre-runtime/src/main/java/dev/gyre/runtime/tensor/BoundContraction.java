package dev.gyre.runtime.tensor;

import dev.gyre.runtime.Span;

/** A checked contraction with its data, whose result is not empty. */
record BoundContraction(NumberKind arithmetic, Nest nest, Factor alpha, Tensor a, Tensor b, Factor beta, Tensor c) {
    /** A span, and the element in it from which the nest's offsets count. */
    record Tensor(Span<?> span, long origin) {
        /** For a kernel that takes a pointer to the origin. An empty tensor has none, and is never read. */
        Span<?> pointer() {
            return span.slice(Math.clamp(origin, 0L, span.count()), 0);
        }

        NumberKind arithmetic() {
            return NumberKind.find(span.type());
        }
    }

    /** Exchanges A and B if need be, so that n is the index along which C lies closest together. */
    BoundContraction normalised() {
        return nest.m().innermostStep(Axis::c) < nest.n().innermostStep(Axis::c)
                ? new BoundContraction(arithmetic, nest.swapped(), alpha, b, a, beta, c)
                : this;
    }
}
