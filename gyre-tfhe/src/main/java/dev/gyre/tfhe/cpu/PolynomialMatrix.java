package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.POLYNOMIAL;
import static dev.gyre.tfhe.cpu.Layout.QUARTER;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.gyre.tfhe.ring.Fft;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A matrix of polynomials of 32-bit words, held as spectra, that multiplies vectors of small polynomials. A result whose
 * sums stay near 2^40 is exact, on vectors of any width or on none.
 */
public final class PolynomialMatrix {
    /** A small polynomial's coefficients lie strictly between -2^(SMALL_BITS-1) and 2^(SMALL_BITS-1). */
    private static final int SMALL_BITS = 8;

    private final VectorPath path;
    private final MemorySegment spectra;
    private final int rows, columns;

    private PolynomialMatrix(VectorPath path, MemorySegment memory, int rows, int columns) {
        this.path = path;
        this.spectra = memory.asSlice(0, bytes(rows, columns));
        this.rows = rows;
        this.columns = columns;
    }

    /**
     * A matrix in native memory, which the caller keeps allocated and then fills by {@link #set}.
     *
     * @param lanes 0 for the fastest kernels. For tests, always 2, 4 or 8 lanes, or with 1 the scalar path.
     */
    public static PolynomialMatrix in(MemorySegment memory, int rows, int columns, int lanes) {
        VectorPath.Work work = VectorPath.Work.RING;
        return new PolynomialMatrix(lanes == 0 ? work.best() : work.forced(lanes), memory, rows, columns);
    }

    public static long bytes(int rows, int columns) {
        return POLYNOMIAL * rows * columns;
    }

    /** Any thread may set any entry. */
    public void set(int row, int column, int[] words) {
        double[] pairs = new double[N];
        for (int j = 0; j < N; j++) pairs[j] = words[j / 2 + j % 2 * Layout.POINTS] * 0x1p-32;
        Fft.forward(pairs);
        path.layout().store(pairs, spectra, entry(row, column), columns * QUARTER);
    }

    /** A row is [quarter][column], so that a product reads it in order. */
    private long entry(int row, int column) {
        return bytes(Objects.checkIndex(row, rows), columns) + Objects.checkIndex(column, columns) * QUARTER;
    }

    /** One thread's sum of rows, each times a small polynomial. It starts at zero. */
    public final class RowSum {
        private final MemorySegment work;
        private final ScalarRing scalar;
        private final long zero, polynomial, spectrum, sums;
        private final double[] values = new double[N];
        private boolean empty = true;

        public RowSum(Arena arena) {
            work = arena.allocate((3L + columns) * SPECTRA, 64);
            scalar = new ScalarRing(path.layout(), work, spectra);
            zero = work.address();
            polynomial = zero + SPECTRA;
            spectrum = polynomial + SPECTRA;
            sums = spectrum + SPECTRA;
        }

        public void add(int row, byte[] small) {
            HostTransform ring = ring();
            for (int j = 0; j < N; j++) values[j] = small[j] * (HostTransform.TURN / (1 << SMALL_BITS));
            MemorySegment.copy(values, 0, work, JAVA_DOUBLE, polynomial - zero, N);
            ring.digits(spectrum, polynomial, 0, SMALL_BITS, 1);
            long entries = spectra.address() + entry(row, 0);
            for (int q = 0; q < 4; q++) {
                ring.forward(spectrum, q);
                for (int column = 0; column < columns; column++, entries += QUARTER) {
                    long sum = sums + column * SPECTRA + q * PAIR;
                    ring.points().multiplyAdd(sum, empty ? zero : sum, spectrum + q * PAIR, entries);
                }
            }
            empty = false;
        }

        /** The sum's polynomials, end to end. It is then zero again. */
        public int[] take() {
            int[] words = new int[columns * N];
            for (int column = 0; column < columns && !empty; column++) {
                HostTransform ring = ring();
                for (int q = 0; q < 4; q++) ring.backward(sums + column * SPECTRA, q);
                ring.accumulate(polynomial, zero, sums + column * SPECTRA);
                MemorySegment.copy(work, JAVA_DOUBLE, polynomial - zero, values, 0, N);
                for (int j = 0; j < N; j++) words[column * N + j] = HostTransform.word(values[j]);
            }
            empty = true;
            return words;
        }

        private HostTransform ring() {
            return path.ready() ? VectorTransform.of(path.layout()) : scalar;
        }
    }
}
