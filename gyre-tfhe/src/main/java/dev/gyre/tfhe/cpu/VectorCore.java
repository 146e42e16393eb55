package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.GROUP_GGSWS;
import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.POLYNOMIAL;
import static dev.gyre.tfhe.cpu.Layout.QUARTER;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static dev.gyre.tfhe.cpu.Layout.WRAPPED;
import static dev.gyre.tfhe.cpu.Passes.unless;
import static dev.gyre.tfhe.cpu.VectorTransform.address;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The key loops on {@link Passes}.
 *
 * <p>An address lies either in this object's own memory, whose sizes are constants, or in a key, whose size its record
 * has checked. Ciphertexts arrive in arrays, and move an address only through a mask. The caller keeps keys allocated.
 */
final class VectorCore implements Core {
    private static final long ACCUMULATOR = 2 * WRAPPED;

    /** Frees everything below once this object is unreachable. */
    private final Arena arena = Arena.ofAuto();

    private final Passes passes;
    private final Layout layout;
    private final Twiddles twiddles;
    private final MemorySegment outer, sums, accumulators, firstAccumulator;
    private final long constants, minusRotation, noRotation, spectra, laneSteps;
    private final VectorTransform transform;
    private final int[] roots;
    private final int[][] powers = new int[BATCH][GROUP_GGSWS];

    VectorCore(Layout layout) {
        this.layout = layout;
        transform = VectorTransform.of(layout);
        passes = transform.points();
        twiddles = transform.twiddles();
        outer = twiddles.outer(arena);
        constants = address(outer);
        minusRotation = address(twiddles.minusRotation());
        noRotation = address(twiddles.noRotation());
        laneSteps = address(twiddles.laneSteps());
        roots = new int[layout.slots()];
        Arrays.setAll(roots, layout::root);
        sums = arena.allocate((long) BATCH * WORDS * Integer.BYTES, 64);
        accumulators = arena.allocate(BATCH * ACCUMULATOR, 64);
        firstAccumulator = accumulators.asSlice(0, ACCUMULATOR);
        spectra = address(arena.allocate(BATCH * SPECTRA, 64));
    }

    @Override
    public void keyswitch(SwitchTable key, byte[][] digits, int[][] words, int count) {
        Objects.checkIndex(count, BATCH + 1);
        long rows = address(key.data()), first = address(sums), bytes = key.rowBytes();
        int part = key.rows() / 4;
        sums.fill((byte) 0);
        try {
            for (int row = 0; row < part; row++) {
                subtractRows(first, bytes, rows + row * bytes, part, row, digits, count);
            }
        } finally {
            Reference.reachabilityFence(key);
        }
        for (int b = 0; b < count; b++) MemorySegment.copy(sums, JAVA_INT, b * bytes, words[b], 0, key.dimension() + 1);
    }

    /** One row from each quarter of the key: four streams prefetch better than one. */
    private void subtractRows(long first, long bytes, long key, int part, int row, byte[][] digits, int count) {
        for (int b = 0; b < count; b++) {
            byte[] d = digits[b];
            int d0 = d[row], d1 = d[row + part], d2 = d[row + 2 * part], d3 = d[row + 3 * part];
            passes.subtractRows(first + b * bytes, bytes, key, part * bytes, d0, d1, d2, d3);
        }
    }

    @Override
    public void rotate(FourierKey key, int[][] words, double[][] values, int count) {
        Objects.checkIndex(count, BATCH + 1);
        if (key.layout().lanes() != layout.lanes()) {
            throw new IllegalArgumentException("a key in " + key.layout() + " given to kernels for " + layout);
        }
        twiddles.setDigits(outer, key.digits());
        for (int b = 0; b < count; b++) load(values[b], b);
        try {
            if (key.multiBit()) rotateByGroups(key, words, values, count);
            else rotateByBits(key, words, values, count);
        } finally {
            Reference.reachabilityFence(key);
            Reference.reachabilityFence(this);
        }
    }

    private void rotateByBits(FourierKey key, int[][] words, double[][] values, int count) {
        long steps = address(key.data()), first = address(accumulators);
        for (int step = 0; step < key.steps(); step++) {
            long ggsw = steps + step * key.stepBytes();
            for (int b = 0; b < count; b++) cmux(first + b * ACCUMULATOR, Core.power(words[b][step]), ggsw);
        }
        for (int b = 0; b < count; b++) store(b, values[b]);
    }

    private void rotateByGroups(FourierKey key, int[][] words, double[][] values, int count) {
        long steps = address(key.data()), first = address(accumulators);
        for (int b = 0; b < count; b++) forwardDigits(first + b * ACCUMULATOR, spectra + b * SPECTRA);
        for (int step = 0; step < key.steps(); step++) {
            for (int b = 0; b < count; b++) Core.groupPowers(words[b], step, powers[b]);
            multiplyGroup(steps + step * key.stepBytes(), count);
            for (int b = 0; b < count; b++) {
                backwardValues(spectra + b * SPECTRA);
                if (step + 1 < key.steps()) forwardDigits(first, spectra + b * SPECTRA);
                else store(0, values[b]);
            }
        }
    }

    /** ACC += GGSW times the digits of (X^power - 1) ACC. */
    private void cmux(long accumulator, int power, long ggsw) {
        decompose(accumulator, (long) (-power & (2 * N - 1)) * Double.BYTES, minusRotation, spectra);
        for (int q = 0; q < 4; q++) {
            forward(spectra, q);
            passes.multiply(spectra + q * PAIR, ggsw + q * QUARTER);
            backward(spectra, q);
        }
        accumulate(accumulator, spectra);
    }

    /** Between multi-bit steps a ciphertext is the spectra of its digits, so that a slot of the key serves the batch. */
    private void forwardDigits(long accumulator, long pairs) {
        decompose(accumulator, 0, noRotation, pairs);
        for (int q = 0; q < 4; q++) forward(pairs, q);
    }

    private void multiplyGroup(long group, int count) {
        for (int slot = 0; slot < roots.length; slot++) {
            long offset = slot * layout.slot(), data = spectra + offset / QUARTER * PAIR + offset % QUARTER;
            for (int b = 0; b < count; b++) {
                passes.multiplyGroup(
                        data + b * SPECTRA, group + offset * GROUP_GGSWS, powers[b], roots[slot], laneSteps);
            }
        }
    }

    /** Transforms back into the first accumulator. */
    private void backwardValues(long pairs) {
        for (int q = 0; q < 4; q++) backward(pairs, q);
        firstAccumulator.fill((byte) 0);
        accumulate(firstAccumulator.address(), pairs);
    }

    private void decompose(long accumulator, long from, long signs, long pairs) {
        passes.decompose(accumulator, from, signs, pairs, constants);
        passes.decompose(accumulator + WRAPPED, from, signs, pairs + PITCH, constants);
    }

    private void accumulate(long accumulator, long pairs) {
        passes.accumulate(accumulator, accumulator, pairs, constants);
        passes.accumulate(accumulator + WRAPPED, accumulator + WRAPPED, pairs + PITCH, constants);
    }

    private void forward(long pairs, int quarter) {
        transform.forward(pairs, quarter);
        transform.forward(pairs + PITCH, quarter);
    }

    private void backward(long pairs, int quarter) {
        transform.backward(pairs, quarter);
        transform.backward(pairs + PITCH, quarter);
    }

    private void load(double[] values, int index) {
        for (int p = 0; p < 2; p++) {
            long at = index * ACCUMULATOR + p * WRAPPED;
            MemorySegment.copy(values, p * N, accumulators, JAVA_DOUBLE, at, N);
            for (int j = 0; j < layout.lanes(); j++) {
                accumulators.set(JAVA_DOUBLE, at + POLYNOMIAL + (long) j * Double.BYTES, -values[p * N + j]);
            }
        }
    }

    private void store(int index, double[] values) {
        MemorySegment.copy(accumulators, JAVA_DOUBLE, index * ACCUMULATOR, values, 0, N);
        MemorySegment.copy(accumulators, JAVA_DOUBLE, index * ACCUMULATOR + WRAPPED, values, N, N);
    }

    /** One call of each kernel by itself, on this object's memory. Given true, the call is {@link Passes#IDLE}. */
    List<Consumer<Boolean>> drills() {
        List<Consumer<Boolean>> drills = new ArrayList<>();
        long accumulator = address(accumulators), key = address(arena.allocate(4 * GROUP_GGSWS * POLYNOMIAL, 64));
        drills.add(idle -> passes.multiplyGroup(unless(idle, spectra), key, powers[0], 1, laneSteps));
        drills.add(idle -> passes.decompose(unless(idle, accumulator), 0, minusRotation, spectra, constants));
        drills.addAll(transform.drills(spectra));
        drills.add(idle -> passes.multiply(unless(idle, spectra), key));
        drills.add(idle -> passes.subtractRows(unless(idle, spectra), QUARTER, key, QUARTER, 1, 2, 3, 4));
        return drills;
    }
}
