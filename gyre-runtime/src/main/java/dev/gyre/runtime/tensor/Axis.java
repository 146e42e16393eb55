package dev.gyre.runtime.tensor;

/** One loop of a contraction: its length, and how far a step of it moves in each tensor. */
record Axis(long extent, long a, long b, long c) {
    Axis swapped() {
        return new Axis(extent, b, a, c);
    }

    /** Whether {@code inner}, run to its end, makes exactly one step of this in every tensor. */
    boolean continues(Axis inner) {
        return a == inner.a * inner.extent && b == inner.b * inner.extent && c == inner.c * inner.extent;
    }
}
