package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static dev.gyre.tfhe.cpu.Layout.WRAPPED;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gyre.tfhe.cpu.ScanSchedule.Multiple;
import dev.gyre.tfhe.cpu.ScanSchedule.Multiply;
import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.Selector;
import dev.gyre.tfhe.scan.Total;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One thread's registers, for four rows, and the products and sums on them. An accumulator is a cell: two polynomials of
 * doubles, each with its wrap-around vector.
 */
final class Accumulators {
    private final ScanCells cells;
    private final ScanSchedule schedule;
    private final HostPartners partners;
    private final long zero, one, squareKey, digits, square, difference, selector, emitted, registers, slots;
    private final double[] values = new double[N];
    private final int[] words = new int[N];

    /** Whether {@link #emitted} holds a sum that no total has yet. */
    private boolean pending;

    Accumulators(
            ScanCells cells,
            ScanSchedule schedule,
            ScanSpectra key,
            ScanMemory memory,
            HostPartners partners,
            long first) {
        this.partners = partners;
        this.cells = cells;
        this.schedule = schedule;
        zero = cells.cell(ScanMemory.ZERO);
        one = cells.cell(ScanMemory.ONE);
        squareKey = key.square();
        digits = cells.cell(first + ScanMemory.DIGITS);
        difference = cells.cell(first + ScanMemory.SUMS);
        selector = cells.cell(first + ScanMemory.SUMS + 1);
        square = cells.cell(first + ScanMemory.SUMS + 2);
        emitted = cells.cell(first + ScanMemory.SUMS + 3);
        registers = digits + ScanMemory.REGISTERS * SPECTRA;
        slots = digits + memory.slot(0) * SPECTRA;
    }

    /** The cell of one row's leaf. The four rows' cells are neighbours. */
    long leaf(int leaf, int row) {
        return slots + (4L * schedule.slot(leaf) + row) * SPECTRA;
    }

    /** The product is built in the first digit's cell. */
    void multiply(HostTransform ring, Multiply step, int blockRow) {
        int row = blockRow % 4;
        Pointwise points = ring.points();
        Gadget gadget = step.gadget();
        boolean clear = step.clear();
        decompose(ring, step, row);
        for (int q = 0; q < 4; q++) {
            long at = q * PAIR, sum = digits + at;
            for (int level = 0; level < gadget.levels(); level++) {
                long digit = digits + level * SPECTRA, base = level == 0 ? zero : sum;
                if (!clear) ring.forward(digit, q);
                ring.forward(digit + PITCH, q);
                long m = selector(points, step, level, blockRow, at);
                if (clear) {
                    points.multiplyAdd(sum, base, m, digit + PITCH + at);
                    points.multiplyAdd(sum + PITCH, base + PITCH, m + PITCH, digit + PITCH + at);
                } else {
                    points.tensor(sum, base, square + at, level == 0 ? zero : square + at, digit + at, m);
                }
            }
            if (!clear) ring.backward(square, q);
        }
        if (!clear) {
            ring.accumulate(difference, zero, square);
            ring.digits(square, difference, 0, ScanKey.SQUARE_BITS, 1);
        }
        for (int q = 0; q < 4; q++) {
            if (!clear) ring.forward(square, q);
            for (long half = 0; half < PAIR; half += PITCH) {
                long at = q * PAIR + half;
                if (!clear) points.multiplyAdd(digits + at, digits + at, square + q * PAIR, squareKey + at);
                ring.backward(digits + half, q);
            }
        }
        long low = sum(points, step.low(), row), to = register(step.to(), row);
        ring.accumulate(to, low, digits);
        ring.accumulate(to + WRAPPED, low + WRAPPED, digits + PITCH);
    }

    /** Adds a row's value, times X^shift, to a sum that {@link #flush} will pass on. */
    void emit(Pointwise points, List<Multiple> value, int row, int shift) {
        for (Multiple term : value) {
            add(points, emitted, pending ? emitted : zero, term, row, shift);
            pending = true;
        }
    }

    /** Adds the emitted sum to the total that starts at word {@code first}. Threads take turns, by the lock. */
    void flush(MemorySegment totals, long first, Object lock) {
        for (int half = 0; pending && half < Total.WORDS / N; half++) {
            cells.read(emitted + half * WRAPPED, values);
            long at = (first + (long) half * N) * Integer.BYTES;
            synchronized (lock) {
                MemorySegment.copy(totals, JAVA_INT, at, words, 0, N);
                for (int j = 0; j < N; j++) words[j] += HostTransform.word(values[j]);
                MemorySegment.copy(words, 0, totals, JAVA_INT, at, N);
            }
        }
        pending = false;
    }

    private void decompose(HostTransform ring, Multiply step, int row) {
        List<Multiple> terms = step.difference();
        boolean negated = terms.size() == 1
                && terms.getFirst().shift() == 0
                && terms.getFirst().factor() == -1;
        long x = negated ? register(terms.getFirst().register(), row) : sum(ring.points(), terms, row);
        for (int half = step.clear() ? 1 : 0; half < 2; half++) {
            for (int level = 0; level < step.gadget().levels(); level++) {
                int fine = step.gadget().scale(level),
                        coarse = fine - step.gadget().bits(level);
                ring.digits(
                        digits + level * SPECTRA + half * PITCH, x + half * WRAPPED, coarse, fine, negated ? -1 : 1);
            }
        }
    }

    /** One pair of the sum of the selectors' leaves at a level. */
    private long selector(Pointwise points, Multiply step, int level, int blockRow, long at) {
        long sum = zero;
        for (Selector term : step.by()) {
            long leaf = at
                    + (term.hidden()
                            ? cells.hidden(schedule.hidden(term.hiddenLeaf(step.gadget(), level)))
                            : term.joined()
                                    ? partners.leaf(term, level, blockRow)
                                    : leaf(term.leaves().get(level), blockRow % 4));
            int exponent = ScanSchedule.exponent(term);
            if (sum == zero && exponent == 0) {
                sum = leaf;
            } else {
                long monomial = cells.monomial(exponent) + at;
                points.multiplyAdd(selector, sum, leaf, monomial);
                points.multiplyAdd(selector + PITCH, sum + PITCH, leaf + PITCH, monomial);
                sum = selector;
            }
        }
        return sum;
    }

    /** The address of an accumulator that holds the sum. It is {@link #difference} unless one holds it already. */
    private long sum(Pointwise points, List<Multiple> terms, int row) {
        long sum = zero;
        for (Multiple term : terms) {
            if (sum == zero && term.shift() == 0 && term.factor() == 1) {
                sum = register(term.register(), row);
            } else {
                add(points, difference, sum, term, row, 0);
                sum = difference;
            }
        }
        return sum;
    }

    private void add(Pointwise points, long to, long base, Multiple term, int row, int shift) {
        long from = (long) (-(term.shift() + shift) & (2 * N - 1)) * Double.BYTES;
        points.addRotated(to, base, register(term.register(), row), from, term.factor());
    }

    private long register(int register, int row) {
        return register == LinearForm.ONE ? one : registers + (4L * register + row) * SPECTRA;
    }
}
