package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.GROUP_GGSWS;
import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.POINTS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.ring.Zeta;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * The key loops on plain arrays, for any JVM. They read keys in every {@link Layout}, so they can also stand in for the
 * vector loops until the JIT has compiled those.
 */
final class ScalarCore implements Core {
    private final int[][] rows = new int[4][WORDS];
    private final double[] u = new double[N], v = new double[N];
    private final int[] places = new int[POINTS], powers = new int[GROUP_GGSWS];
    private double[] matrices = new double[0];

    @Override
    public void keyswitch(SwitchTable key, byte[][] digits, int[][] words, int count) {
        int length = key.dimension() + 1;
        for (int b = 0; b < count; b++) Arrays.fill(words[b], 0);
        for (int row = 0; row < key.rows(); row += 4) {
            for (int k = 0; k < 4; k++) {
                MemorySegment.copy(key.data(), JAVA_INT, (row + k) * key.rowBytes(), rows[k], 0, length);
            }
            for (int b = 0; b < count; b++) subtractRows(words[b], length, digits[b], row);
        }
    }

    /** C2 vectorises this by itself, because every array has the same index. */
    private void subtractRows(int[] sum, int length, byte[] digits, int row) {
        int[] r0 = rows[0], r1 = rows[1], r2 = rows[2], r3 = rows[3];
        int d0 = digits[row], d1 = digits[row + 1], d2 = digits[row + 2], d3 = digits[row + 3];
        for (int j = 0; j < length; j++) sum[j] -= d0 * r0[j] + d1 * r1[j] + d2 * r2[j] + d3 * r3[j];
    }

    @Override
    public void rotate(FourierKey key, int[][] words, double[][] accumulators, int count) {
        int doubles = (int) (key.stepBytes() / Double.BYTES),
                lanes = key.layout().lanes();
        if (matrices.length < doubles) matrices = new double[doubles];
        for (int point = 0; point < POINTS; point++) places[point] = key.place(point);
        for (int step = 0; step < key.steps(); step++) {
            MemorySegment.copy(key.data(), JAVA_DOUBLE, step * key.stepBytes(), matrices, 0, doubles);
            for (int b = 0; b < count; b++) {
                double[] accumulator = accumulators[b];
                int power = key.multiBit() ? 0 : Core.power(words[b][step]), weight = key.multiBit() ? 0 : 1;
                decompose(accumulator, 0, power, weight, key.digits(), u);
                decompose(accumulator, N, power, weight, key.digits(), v);
                Fft.forward(u);
                Fft.forward(v);
                if (key.multiBit()) {
                    Core.groupPowers(words[b], step, powers);
                    multiplyGroup(lanes);
                    Arrays.fill(accumulator, 0);
                } else {
                    multiply(lanes);
                }
                Fft.backward(u);
                Fft.backward(v);
                accumulate(accumulator, 0, key.digits(), u);
                accumulate(accumulator, N, key.digits(), v);
            }
        }
    }

    /** The digits of (1 - weight X^power) times the polynomial that starts at {@code first}. */
    private static void decompose(double[] accumulator, int first, int power, int weight, Digits digits, double[] out) {
        double rounder = digits.shift(), bias = digits.bias();
        long keep = digits.keep();
        int shift = power & (N - 1);
        double sign = power < N ? weight : -weight;
        // In stretches over which the source does not wrap round and the target stays in one half.
        for (int from = 0, to; from < N; from = to) {
            to = Math.min(from < shift ? shift : N, from < POINTS ? POINTS : N);
            int source = first - shift + (from < shift ? N : 0), target = from < POINTS ? 0 : 1 - N;
            double factor = from < shift ? sign : -sign;
            for (int j = from; j < to; j++) {
                double x = accumulator[first + j] + factor * accumulator[source + j];
                out[2 * j + target] = Double.longBitsToDouble(Double.doubleToRawLongBits(x + rounder) & keep) - bias;
            }
        }
    }

    private static void accumulate(double[] accumulator, int first, Digits digits, double[] in) {
        double turns = Digits.ROUNDER * digits.turn();
        for (int j = 0; j < POINTS; j++) {
            double low = accumulator[first + j] + in[2 * j], high = accumulator[first + POINTS + j] + in[2 * j + 1];
            accumulator[first + j] = low - (low + turns - turns);
            accumulator[first + POINTS + j] = high - (high + turns - turns);
        }
    }

    private void multiply(int lanes) {
        double[] m = matrices;
        for (int point = 0; point < POINTS; point++) {
            int re = places[point], im = re + lanes;
            product(
                    point,
                    m[re],
                    m[im],
                    m[re + N],
                    m[im + N],
                    m[re + 2 * N],
                    m[im + 2 * N],
                    m[re + 3 * N],
                    m[im + 3 * N]);
        }
    }

    private void multiplyGroup(int lanes) {
        double[] m = matrices;
        int entry = GROUP_GGSWS * N;
        for (int point = 0; point < POINTS; point++) {
            double ar = 0, ai = 0, br = 0, bi = 0, cr = 0, ci = 0, dr = 0, di = 0;
            for (int g = 0; g < GROUP_GGSWS; g++) {
                int re = places[point] + 2 * lanes * g, im = re + lanes, exponent = powers[g] * Fft.root(point);
                double cos = Zeta.cos(exponent), sin = Zeta.sin(exponent);
                ar += m[re] * cos - m[im] * sin;
                ai += m[re] * sin + m[im] * cos;
                br += m[re + entry] * cos - m[im + entry] * sin;
                bi += m[re + entry] * sin + m[im + entry] * cos;
                cr += m[re + 2 * entry] * cos - m[im + 2 * entry] * sin;
                ci += m[re + 2 * entry] * sin + m[im + 2 * entry] * cos;
                dr += m[re + 3 * entry] * cos - m[im + 3 * entry] * sin;
                di += m[re + 3 * entry] * sin + m[im + 3 * entry] * cos;
            }
            product(point, ar, ai, br, bi, cr, ci, dr, di);
        }
    }

    /** (u, v) becomes (u a + v c, u b + v d) at one point. */
    private void product(
            int point, double ar, double ai, double br, double bi, double cr, double ci, double dr, double di) {
        int re = 2 * point, im = re + 1;
        double ur = u[re], ui = u[im], vr = v[re], vi = v[im];
        u[re] = (ur * ar - ui * ai) + (vr * cr - vi * ci);
        u[im] = (ur * ai + ui * ar) + (vr * ci + vi * cr);
        v[re] = (ur * br - ui * bi) + (vr * dr - vi * di);
        v[im] = (ur * bi + ui * br) + (vr * di + vi * dr);
    }
}
