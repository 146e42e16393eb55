package dev.gyre.runtime.tensor;

import static dev.gyre.runtime.tensor.Panels.DEPTH;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The inner loops: four rows of A times a strip of B two vectors wide. Each is written out in full, since vectors stay in
 * registers only as local variables of one concrete type. No other class here names the Vector API.
 */
final class VectorKernels {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;

    private VectorKernels() {}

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
        }
        l0.intoArray(sums, atSums);
        r0.intoArray(sums, atSums + lanes);
        l1.intoArray(sums, atSums + width);
        r1.intoArray(sums, atSums + width + lanes);
        l2.intoArray(sums, atSums + 2 * width);
        r2.intoArray(sums, atSums + 2 * width + lanes);
        l3.intoArray(sums, atSums + 3 * width);
        r3.intoArray(sums, atSums + 3 * width + lanes);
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
        }
        l0.intoArray(sums, atSums);
        r0.intoArray(sums, atSums + lanes);
        l1.intoArray(sums, atSums + width);
        r1.intoArray(sums, atSums + width + lanes);
        l2.intoArray(sums, atSums + 2 * width);
        r2.intoArray(sums, atSums + 2 * width + lanes);
        l3.intoArray(sums, atSums + 3 * width);
        r3.intoArray(sums, atSums + 3 * width + lanes);
    }

    /** Six rows times two neighbouring strips, for the 32 registers of AVX-512. */
    static void multiplyPair(
            double[] a, int atA, double[] b, int atB, double[] sums, int atSums, int width, int depth) {
        int lanes = DOUBLES.length();
        DoubleVector p0 = DoubleVector.fromArray(DOUBLES, sums, atSums);
        DoubleVector q0 = DoubleVector.fromArray(DOUBLES, sums, atSums + lanes);
        DoubleVector r0 = DoubleVector.fromArray(DOUBLES, sums, atSums + 2 * lanes);
        DoubleVector s0 = DoubleVector.fromArray(DOUBLES, sums, atSums + 3 * lanes);
        DoubleVector p1 = DoubleVector.fromArray(DOUBLES, sums, atSums + width);
        DoubleVector q1 = DoubleVector.fromArray(DOUBLES, sums, atSums + width + lanes);
        DoubleVector r1 = DoubleVector.fromArray(DOUBLES, sums, atSums + width + 2 * lanes);
        DoubleVector s1 = DoubleVector.fromArray(DOUBLES, sums, atSums + width + 3 * lanes);
        DoubleVector p2 = DoubleVector.fromArray(DOUBLES, sums, atSums + 2 * width);
        DoubleVector q2 = DoubleVector.fromArray(DOUBLES, sums, atSums + 2 * width + lanes);
        DoubleVector r2 = DoubleVector.fromArray(DOUBLES, sums, atSums + 2 * width + 2 * lanes);
        DoubleVector s2 = DoubleVector.fromArray(DOUBLES, sums, atSums + 2 * width + 3 * lanes);
        DoubleVector p3 = DoubleVector.fromArray(DOUBLES, sums, atSums + 3 * width);
        DoubleVector q3 = DoubleVector.fromArray(DOUBLES, sums, atSums + 3 * width + lanes);
        DoubleVector r3 = DoubleVector.fromArray(DOUBLES, sums, atSums + 3 * width + 2 * lanes);
        DoubleVector s3 = DoubleVector.fromArray(DOUBLES, sums, atSums + 3 * width + 3 * lanes);
        DoubleVector p4 = DoubleVector.fromArray(DOUBLES, sums, atSums + 4 * width);
        DoubleVector q4 = DoubleVector.fromArray(DOUBLES, sums, atSums + 4 * width + lanes);
        DoubleVector r4 = DoubleVector.fromArray(DOUBLES, sums, atSums + 4 * width + 2 * lanes);
        DoubleVector s4 = DoubleVector.fromArray(DOUBLES, sums, atSums + 4 * width + 3 * lanes);
        DoubleVector p5 = DoubleVector.fromArray(DOUBLES, sums, atSums + 5 * width);
        DoubleVector q5 = DoubleVector.fromArray(DOUBLES, sums, atSums + 5 * width + lanes);
        DoubleVector r5 = DoubleVector.fromArray(DOUBLES, sums, atSums + 5 * width + 2 * lanes);
        DoubleVector s5 = DoubleVector.fromArray(DOUBLES, sums, atSums + 5 * width + 3 * lanes);
        int second = atB + DEPTH * 2 * lanes;
        for (int k = 0; k < depth; k++) {
            DoubleVector p = DoubleVector.fromArray(DOUBLES, b, atB + k * 2 * lanes);
            DoubleVector q = DoubleVector.fromArray(DOUBLES, b, atB + k * 2 * lanes + lanes);
            DoubleVector r = DoubleVector.fromArray(DOUBLES, b, second + k * 2 * lanes);
            DoubleVector s = DoubleVector.fromArray(DOUBLES, b, second + k * 2 * lanes + lanes);
            DoubleVector x = DoubleVector.broadcast(DOUBLES, a[atA + k]);
            p0 = p.fma(x, p0);
            q0 = q.fma(x, q0);
            r0 = r.fma(x, r0);
            s0 = s.fma(x, s0);
            x = DoubleVector.broadcast(DOUBLES, a[atA + DEPTH + k]);
            p1 = p.fma(x, p1);
            q1 = q.fma(x, q1);
            r1 = r.fma(x, r1);
            s1 = s.fma(x, s1);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 2 * DEPTH + k]);
            p2 = p.fma(x, p2);
            q2 = q.fma(x, q2);
            r2 = r.fma(x, r2);
            s2 = s.fma(x, s2);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 3 * DEPTH + k]);
            p3 = p.fma(x, p3);
            q3 = q.fma(x, q3);
            r3 = r.fma(x, r3);
            s3 = s.fma(x, s3);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 4 * DEPTH + k]);
            p4 = p.fma(x, p4);
            q4 = q.fma(x, q4);
            r4 = r.fma(x, r4);
            s4 = s.fma(x, s4);
            x = DoubleVector.broadcast(DOUBLES, a[atA + 5 * DEPTH + k]);
            p5 = p.fma(x, p5);
            q5 = q.fma(x, q5);
            r5 = r.fma(x, r5);
            s5 = s.fma(x, s5);
        }
        p0.intoArray(sums, atSums);
        q0.intoArray(sums, atSums + lanes);
        r0.intoArray(sums, atSums + 2 * lanes);
        s0.intoArray(sums, atSums + 3 * lanes);
        p1.intoArray(sums, atSums + width);
        q1.intoArray(sums, atSums + width + lanes);
        r1.intoArray(sums, atSums + width + 2 * lanes);
        s1.intoArray(sums, atSums + width + 3 * lanes);
        p2.intoArray(sums, atSums + 2 * width);
        q2.intoArray(sums, atSums + 2 * width + lanes);
        r2.intoArray(sums, atSums + 2 * width + 2 * lanes);
        s2.intoArray(sums, atSums + 2 * width + 3 * lanes);
        p3.intoArray(sums, atSums + 3 * width);
        q3.intoArray(sums, atSums + 3 * width + lanes);
        r3.intoArray(sums, atSums + 3 * width + 2 * lanes);
        s3.intoArray(sums, atSums + 3 * width + 3 * lanes);
        p4.intoArray(sums, atSums + 4 * width);
        q4.intoArray(sums, atSums + 4 * width + lanes);
        r4.intoArray(sums, atSums + 4 * width + 2 * lanes);
        s4.intoArray(sums, atSums + 4 * width + 3 * lanes);
        p5.intoArray(sums, atSums + 5 * width);
        q5.intoArray(sums, atSums + 5 * width + lanes);
        r5.intoArray(sums, atSums + 5 * width + 2 * lanes);
        s5.intoArray(sums, atSums + 5 * width + 3 * lanes);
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
        }
        l0.intoArray(sums, atSums);
        r0.intoArray(sums, atSums + lanes);
        l1.intoArray(sums, atSums + width);
        r1.intoArray(sums, atSums + width + lanes);
        l2.intoArray(sums, atSums + 2 * width);
        r2.intoArray(sums, atSums + 2 * width + lanes);
        l3.intoArray(sums, atSums + 3 * width);
        r3.intoArray(sums, atSums + 3 * width + lanes);
    }
}
