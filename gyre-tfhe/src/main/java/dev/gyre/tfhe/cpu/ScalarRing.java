package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.POINTS;
import static dev.gyre.tfhe.cpu.Layout.POLYNOMIAL;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static dev.gyre.tfhe.cpu.Layout.WRAPPED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.ring.Zeta;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * The transform and its arithmetic on plain arrays, for one thread of any JVM. It reads and writes every {@link Layout},
 * so it can stand in for the vector kernels until the JIT has compiled those. Every address is checked to lie in one of
 * two segments. The outer parts of the transform do all of its work.
 */
final class ScalarRing implements HostTransform, Pointwise {
    /** Doubles in a quarter. */
    private static final int Q = N / 4;

    private final int lanes;
    private final MemorySegment work, key;
    private final int[] places = new int[POINTS], phases = new int[POINTS];
    private final double[] pairs = new double[N], whole = new double[N + 8];
    private final double[][] quarters = new double[6][Q];
    private double[] rows = new double[0];

    ScalarRing(Layout layout, MemorySegment work, MemorySegment key) {
        lanes = layout.lanes();
        this.work = work;
        this.key = key;
        Arrays.setAll(places, layout::place);
        Arrays.setAll(phases, layout::phase);
    }

    @Override
    public Pointwise points() {
        return this;
    }

    @Override
    public void digits(long spectrum, long polynomial, int coarse, int fine, int sign) {
        read(polynomial, whole, 0, N);
        double scale = sign / TURN * (1L << coarse), base = (double) (1L << (fine - coarse));
        for (int j = 0; j < POINTS; j++) {
            double re = whole[j] * scale, im = whole[POINTS + j] * scale;
            pairs[2 * j] = nearest((re - nearest(re)) * base);
            pairs[2 * j + 1] = nearest((im - nearest(im)) * base);
        }
        Fft.forward(pairs);
        for (int point = 0; point < POINTS; point++)
            turn(pairs, 2 * point, 1, phases[point], whole, places[point], lanes);
        for (int q = 0; q < 4; q++) write(whole, q * Q, spectrum + q * PAIR, Q);
    }

    @Override
    public void forward(long spectrum, int quarter) {}

    @Override
    public void backward(long spectrum, int quarter) {}

    @Override
    public void accumulate(long data, long base, long spectrum) {
        for (int q = 0; q < 4; q++) read(spectrum + q * PAIR, whole, q * Q, Q);
        for (int point = 0; point < POINTS; point++)
            turn(whole, places[point], lanes, -phases[point], pairs, 2 * point, 1);
        Fft.backward(pairs);
        read(base, whole, 0, N);
        for (int j = 0; j < POINTS; j++) {
            double re = whole[j] + pairs[2 * j], im = whole[POINTS + j] + pairs[2 * j + 1];
            whole[j] = re - TURN * nearest(re / TURN);
            whole[POINTS + j] = im - TURN * nearest(im / TURN);
        }
        for (int j = 0; j < lanes; j++) whole[N + j] = -whole[j];
        write(whole, 0, data, N + lanes);
    }

    @Override
    public void multiplyAdd(long data, long base, long u, long v) {
        write(addProduct(load(0, base), load(1, u), load(2, v), 0, 1), data);
    }

    @Override
    public void tensor(long data, long base, long square, long squareBase, long digits, long leaf) {
        double[] u = load(1, digits), v = load(2, digits + PITCH), a = load(3, leaf), b = load(4, leaf + PITCH);
        write(addProduct(load(0, squareBase), u, a, 0, 1), square);
        write(addProduct(addProduct(load(0, base), u, b, 0, 1), v, a, 0, 1), data);
        write(addProduct(load(0, base + PITCH), v, b, 0, 1), data + PITCH);
    }

    @Override
    public void keyswitch(long data, long body, long otherBody, long digits, long key, int levels) {
        if (rows.length < 2 * levels * Q) rows = new double[2 * levels * Q];
        read(key, rows, 0, 2 * levels * Q);
        for (int node = 0; node < 2; node++) {
            double[] a = quarters[0], b = load(1, node == 0 ? body : otherBody);
            Arrays.fill(a, 0);
            for (int level = 0; level < levels; level++) {
                double[] digit = load(2, digits + node * PITCH + level * SPECTRA);
                addProduct(a, digit, rows, 4 * level * lanes, 2 * levels);
                addProduct(b, digit, rows, (4 * level + 2) * lanes, 2 * levels);
            }
            write(a, data + node * PAIR);
            write(b, data + node * PAIR + PITCH);
        }
    }

    @Override
    public void permute(long data, long source, char[] sources, boolean conjugate) {
        for (long at = 0; at < PAIR; at += PITCH) {
            double[] x = load(0, source + at), y = quarters[1];
            for (int i = 0; i < sources.length; i++) {
                int from = sources[i] / Double.BYTES, to = i + (i & -lanes);
                y[to] = x[from];
                y[to + lanes] = conjugate ? -x[from + lanes] : x[from + lanes];
            }
            write(y, data + at);
        }
    }

    @Override
    public void children(long data, long parent, long images, long shift1, long shift2, long shift3) {
        for (long half = 0; half < PAIR; half += PITCH) {
            long at = data + half;
            double[] a = load(0, parent + half), b = load(1, images + half);
            double[] c = load(2, images + half + 2 * PAIR), d = load(3, images + half + 4 * PAIR);
            for (int i = 0; i < Q / 2; i++) {
                int re = i + (i & -lanes), im = re + lanes;
                double pr = a[re] + c[re], pi = a[im] + c[im], mr = a[re] - c[re], mi = a[im] - c[im];
                double qr = b[re] + d[re], qi = b[im] + d[im], nr = b[re] - d[re], ni = b[im] - d[im];
                a[re] = pr + qr;
                a[im] = pi + qi;
                b[re] = mr + ni;
                b[im] = mi - nr;
                c[re] = pr - qr;
                c[im] = pi - qi;
                d[re] = mr - ni;
                d[im] = mi + nr;
            }
            write(a, at);
            write(product(c, shift2), at + SPECTRA);
            write(product(b, shift1), at + 2 * SPECTRA);
            write(product(d, shift3), at + 3 * SPECTRA);
        }
    }

    @Override
    public void addRotated(long data, long base, long source, long from, double factor) {
        int first = (int) (from % POLYNOMIAL / Double.BYTES);
        double signed = from < POLYNOMIAL ? factor : -factor;
        for (long half = 0; half <= WRAPPED; half += WRAPPED) {
            read(base + half, whole, 0, N);
            read(source + half, pairs, 0, N);
            for (int j = 0; j < N - first; j++) whole[j] += signed * pairs[j + first];
            for (int j = N - first; j < N; j++) whole[j] -= signed * pairs[j + first - N];
            write(whole, 0, data + half, N);
        }
    }

    private double[] product(double[] u, long v) {
        Arrays.fill(quarters[4], 0);
        return addProduct(quarters[4], u, load(5, v), 0, 1);
    }

    /** Adds u v to a quarter, where v starts at {@code first} and its slots lie {@code spacing} slots apart. */
    private double[] addProduct(double[] sum, double[] u, double[] v, int first, int spacing) {
        for (int i = 0; i < Q / 2; i++) {
            int slot = i & -lanes, re = i + slot, im = re + lanes, at = first + re + 2 * (spacing - 1) * slot;
            sum[re] += u[re] * v[at] - u[im] * v[at + lanes];
            sum[im] += u[re] * v[at + lanes] + u[im] * v[at];
        }
        return sum;
    }

    /** Copies a complex number times a root of unity. Each imaginary part lies a distance after its real part. */
    private static void turn(double[] x, int from, int distance, int exponent, double[] y, int to, int toDistance) {
        double cos = Zeta.cos(exponent), sin = Zeta.sin(exponent);
        y[to] = x[from] * cos - x[from + distance] * sin;
        y[to + toDistance] = x[from] * sin + x[from + distance] * cos;
    }

    private static double nearest(double x) {
        return x + Digits.ROUNDER - Digits.ROUNDER;
    }

    private double[] load(int quarter, long address) {
        read(address, quarters[quarter], 0, Q);
        return quarters[quarter];
    }

    private void read(long address, double[] target, int at, int count) {
        MemorySegment segment = Long.compareUnsigned(address - key.address(), key.byteSize()) < 0 ? key : work;
        MemorySegment.copy(segment, JAVA_DOUBLE, address - segment.address(), target, at, count);
    }

    private void write(double[] quarter, long address) {
        write(quarter, 0, address, Q);
    }

    private void write(double[] source, int at, long address, int count) {
        MemorySegment.copy(source, at, work, JAVA_DOUBLE, address - work.address(), count);
    }
}
