package dev.gyre.runtime.tensor;

import static dev.gyre.runtime.tensor.Panels.DEPTH;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The inner loops: six rows of A times a strip of B two vectors wide. Each is written out in full, since vectors stay in
 * registers only as local variables of one concrete type. No other class here names the Vector API.
 */
final class VectorKernels {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;

    private VectorKernels() {}

    static int vectorBytes() {
        return DOUBLES.vectorByteSize();
    }

    static void multiply(float[] a, int atA, float[] b, int atB, float[] sums, int atSums, int width, int depth) {
        int lanes = FLOATS.length();
        FloatVector l0 = FloatVector.fromArray(FLOATS, sums, atSums);
        FloatVector r0 = FloatVector.fromArray(FLOATS, sums, atSums + lanes);
        FloatVector l1 = FloatVector.fromArray(FLOATS, sums, atSums + width);
        FloatVector r1 = FloatVector.fromArray(FLOATS, sums, atSums + width + lanes);
        FloatVector l2 = FloatVector.fromArray(FLOATS, sums, atSums + 2 * width);
        FloatVector r2 = FloatVector.fromArray(FLOATS, sums, atSums + 2 * width + lanes);
        FloatVector l3 = FloatVector.fromArray(FLOATS, sums, atSums + 3 * width);
        FloatVector r3 = FloatVector.fromArray(FLOATS, sums, atSums + 3 * width + lanes);
        FloatVector l4 = FloatVector.fromArray(FLOATS, sums, atSums + 4 * width);
        FloatVector r4 = FloatVector.fromArray(FLOATS, sums, atSums + 4 * width + lanes);
        FloatVector l5 = FloatVector.fromArray(FLOATS, sums, atSums + 5 * width);
        FloatVector r5 = FloatVector.fromArray(FLOATS, sums, atSums + 5 * width + lanes);
        for (int k = 0; k < depth; k++) {
            FloatVector left = FloatVector.fromArray(FLOATS, b, atB + k * 2 * lanes);
            FloatVector right = FloatVector.fromArray(FLOATS, b, atB + k * 2 * lanes + lanes);
            FloatVector x = FloatVector.broadcast(FLOATS, a[atA + k]);
            l0 = left.fma(x, l0);
            r0 = right.fma(x, r0);
            x = FloatVector.broadcast(FLOATS, a[atA + DEPTH + k]);
            l1 = left.fma(x, l1);
            r1 = right.fma(x, r1);
            x = FloatVector.broadcast(FLOATS, a[atA + 2 * DEPTH + k]);
            l2 = left.fma(x, l2);
            r2 = right.fma(x, r2);
            x = FloatVector.broadcast(FLOATS, a[atA + 3 * DEPTH + k]);
            l3 = left.fma(x, l3);
            r3 = right.fma(x, r3);
            x = FloatVector.broadcast(FLOATS, a[atA + 4 * DEPTH + k]);
            l4 = left.fma(x, l4);
            r4 = right.fma(x, r4);
            x = FloatVector.broadcast(FLOATS, a[atA + 5 * DEPTH + k]);
            l5 = left.fma(x, l5);
            r5 = right.fma(x, r5);
        }
        l0.intoArray(sums, atSums);
        r0.intoArray(sums, atSums + lanes);
        l1.intoArray(sums, atSums + width);
        r1.intoArray(sums, atSums + width + lanes);
        l2.intoArray(sums, atSums + 2 * width);
        r2.intoArray(sums, atSums + 2 * width + lanes);
        l3.intoArray(sums, atSums + 3 * width);
        r3.intoArray(sums, atSums + 3 * width + lanes);
        l4.intoArray(sums, atSums + 4 * width);
        r4.intoArray(sums, atSums + 4 * width + lanes);
        l5.intoArray(sums, atSums + 5 * width);
        r5.intoArray(sums, atSums + 5 * width + lanes);
    }

    static void multiply(double[] a, int atA, double[] b, int atB, double[] sums, int atSums, int width, int depth) {
        int lanes = DOUBLES.length();
        DoubleVector l0 = DoubleVector.fromArray(DOUBLES, sums, atSums);
        DoubleVector r0 = DoubleVector.fromArray(DOUBLES, sums, atSums + lanes);
        DoubleVector l1 = DoubleVector.fromArray(DOUBLES, sums, atSums + width);
        DoubleVector r1 = DoubleVector.fromArray(DOUBLES, sums, atSums + width + lanes);
        DoubleVector l2 = DoubleVector.fromArray(DOUBLES, sums, atSums + 2 * width);
        DoubleVector r2 = DoubleVector.fromArray(DOUBLES, sums, atSums + 2 * width + lanes);
        DoubleVector l3 = DoubleVector.fromArray(DOUBLES, sums, atSums + 3 * width);
        DoubleVector r3 = DoubleVector.fromArray(DOUBLES, sums, atSums + 3 * width + lanes);
        DoubleVector l4 = DoubleVector.fromArray(DOUBLES, sums, atSums + 4 * width);
        DoubleVector r4 = DoubleVector.fromArray(DOUBLES, sums, atSums + 4 * width + lanes);
        DoubleVector l5 = DoubleVector.fromArray(DOUBLES, sums, atSums + 5 * width);
        DoubleVector r5 = DoubleVector.fromArray(DOUBLES, sums, atSums + 5 * width + lanes);
        for (int k = 0; k < depth; k++) {
            DoubleVector left = DoubleVector.fromArray(DOUBLES, b, atB + k * 2 * lanes);
            DoubleVector right = DoubleVector.fromArray(DOUBLES, b, atB + k * 2 * lanes + lanes);
            DoubleVector x = DoubleVector.broadcast(DOUBLES, a[atA + k]);
            l0 = left.fma(x, l0);
            r0 = right.fma(x, r0);
            x = DoubleVector.broadcast(DOUBLES, a[atA + DEPTH + k]);
            l1 = left.fma(x, l1);
            r1 = right.fma(x, r1);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 2 * DEPTH + k]);
            l2 = left.fma(x, l2);
            r2 = right.fma(x, r2);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 3 * DEPTH + k]);
            l3 = left.fma(x, l3);
            r3 = right.fma(x, r3);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 4 * DEPTH + k]);
            l4 = left.fma(x, l4);
            r4 = right.fma(x, r4);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 5 * DEPTH + k]);
            l5 = left.fma(x, l5);
            r5 = right.fma(x, r5);
        }
        l0.intoArray(sums, atSums);
        r0.intoArray(sums, atSums + lanes);
        l1.intoArray(sums, atSums + width);
        r1.intoArray(sums, atSums + width + lanes);
        l2.intoArray(sums, atSums + 2 * width);
        r2.intoArray(sums, atSums + 2 * width + lanes);
        l3.intoArray(sums, atSums + 3 * width);
        r3.intoArray(sums, atSums + 3 * width + lanes);
        l4.intoArray(sums, atSums + 4 * width);
        r4.intoArray(sums, atSums + 4 * width + lanes);
        l5.intoArray(sums, atSums + 5 * width);
        r5.intoArray(sums, atSums + 5 * width + lanes);
    }

    static void multiply(long[] a, int atA, long[] b, int atB, long[] sums, int atSums, int width, int depth) {
        int lanes = LONGS.length();
        LongVector l0 = LongVector.fromArray(LONGS, sums, atSums);
        LongVector r0 = LongVector.fromArray(LONGS, sums, atSums + lanes);
        LongVector l1 = LongVector.fromArray(LONGS, sums, atSums + width);
        LongVector r1 = LongVector.fromArray(LONGS, sums, atSums + width + lanes);
        LongVector l2 = LongVector.fromArray(LONGS, sums, atSums + 2 * width);
        LongVector r2 = LongVector.fromArray(LONGS, sums, atSums + 2 * width + lanes);
        LongVector l3 = LongVector.fromArray(LONGS, sums, atSums + 3 * width);
        LongVector r3 = LongVector.fromArray(LONGS, sums, atSums + 3 * width + lanes);
        LongVector l4 = LongVector.fromArray(LONGS, sums, atSums + 4 * width);
        LongVector r4 = LongVector.fromArray(LONGS, sums, atSums + 4 * width + lanes);
        LongVector l5 = LongVector.fromArray(LONGS, sums, atSums + 5 * width);
        LongVector r5 = LongVector.fromArray(LONGS, sums, atSums + 5 * width + lanes);
        for (int k = 0; k < depth; k++) {
            LongVector left = LongVector.fromArray(LONGS, b, atB + k * 2 * lanes);
            LongVector right = LongVector.fromArray(LONGS, b, atB + k * 2 * lanes + lanes);
            LongVector x = LongVector.broadcast(LONGS, a[atA + k]);
            l0 = x.mul(left).add(l0);
            r0 = x.mul(right).add(r0);
            x = LongVector.broadcast(LONGS, a[atA + DEPTH + k]);
            l1 = x.mul(left).add(l1);
            r1 = x.mul(right).add(r1);
            x = LongVector.broadcast(LONGS, a[atA + 2 * DEPTH + k]);
            l2 = x.mul(left).add(l2);
            r2 = x.mul(right).add(r2);
            x = LongVector.broadcast(LONGS, a[atA + 3 * DEPTH + k]);
            l3 = x.mul(left).add(l3);
            r3 = x.mul(right).add(r3);
            x = LongVector.broadcast(LONGS, a[atA + 4 * DEPTH + k]);
            l4 = x.mul(left).add(l4);
            r4 = x.mul(right).add(r4);
            x = LongVector.broadcast(LONGS, a[atA + 5 * DEPTH + k]);
            l5 = x.mul(left).add(l5);
            r5 = x.mul(right).add(r5);
        }
        l0.intoArray(sums, atSums);
        r0.intoArray(sums, atSums + lanes);
        l1.intoArray(sums, atSums + width);
        r1.intoArray(sums, atSums + width + lanes);
        l2.intoArray(sums, atSums + 2 * width);
        r2.intoArray(sums, atSums + 2 * width + lanes);
        l3.intoArray(sums, atSums + 3 * width);
        r3.intoArray(sums, atSums + 3 * width + lanes);
        l4.intoArray(sums, atSums + 4 * width);
        r4.intoArray(sums, atSums + 4 * width + lanes);
        l5.intoArray(sums, atSums + 5 * width);
        r5.intoArray(sums, atSums + 5 * width + lanes);
    }
}
