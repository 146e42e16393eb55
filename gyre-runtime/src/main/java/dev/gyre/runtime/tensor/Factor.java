package dev.gyre.runtime.tensor;

import dev.gyre.runtime.Complex;
import java.lang.foreign.MemorySegment;

/** Alpha or beta, of any type: {@code integer} holds a long, and {@code re} and {@code im} anything else. */
record Factor(double re, double im, long integer) {
    static final Factor ZERO = new Factor(0, 0, 0);
    static final Factor ONE = new Factor(1, 0, 1);

    static Factor of(Object value) {
        return switch (value) {
            case Long v -> new Factor(0, 0, v);
            case Complex v -> new Factor(v.re(), v.im(), 0);
            case Number v -> new Factor(v.doubleValue(), 0, 0);
            default -> throw new IllegalArgumentException(value + " is not a number");
        };
    }

    boolean isZero() {
        return re == 0 && im == 0 && integer == 0;
    }

    Factor timesI() {
        return new Factor(-im, re, 0);
    }

    /** The bytes of the value, as native code takes it. */
    MemorySegment encode(NumberKind arithmetic) {
        return switch (arithmetic) {
            case F32 -> MemorySegment.ofArray(new float[] {(float) re});
            case F64 -> MemorySegment.ofArray(new double[] {re});
            case I64 -> MemorySegment.ofArray(new long[] {integer});
            case C128 -> MemorySegment.ofArray(new double[] {re, im});
        };
    }
}
