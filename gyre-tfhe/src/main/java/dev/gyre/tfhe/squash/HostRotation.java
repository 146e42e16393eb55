package dev.gyre.tfhe.squash;

import static dev.gyre.tfhe.squash.Squashing.BASE_LOG;
import static dev.gyre.tfhe.squash.Squashing.BLOCK_LONGS;
import static dev.gyre.tfhe.squash.Squashing.DELTA_LOG;
import static dev.gyre.tfhe.squash.Squashing.K;
import static dev.gyre.tfhe.squash.Squashing.LEVELS;
import static dev.gyre.tfhe.squash.Squashing.LOWEST_WEIGHT_LOG;
import static dev.gyre.tfhe.squash.Squashing.N;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIALS;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIAL_LONGS;
import static dev.gyre.tfhe.squash.Squashing.ROWS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.ModulusSwitch;
import dev.gyre.tfhe.f128.Transform;
import dev.gyre.tfhe.f128.Words;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** One 128-bit bootstrap at a time through the identity table, with the buffers of one thread. */
final class HostRotation {
    private static final int BOX = N / Encoding.TABLE_SIZE;
    private static final long HALF_BASE = 1L << (BASE_LOG - 1);

    /** Half the lowest weight, which rounds, and half the base at every level, which balances digits with no carries. */
    private static final long[] OFFSET = new long[2];

    static {
        for (int level = 0; level <= LEVELS; level++) {
            Words.addShifted(OFFSET, 0, 1, LOWEST_WEIGHT_LOG + level * BASE_LOG - 1);
        }
    }

    private final Transform fft = Transform.of(Squashing.SIZE);
    private final long[][] accumulator = new long[POLYNOMIALS][POLYNOMIAL_LONGS];
    private final long[] difference = new long[POLYNOMIAL_LONGS];
    private final long[] digits = new long[LEVELS * N];
    private final double[][] sums = new double[POLYNOMIALS][Squashing.SIZE.spectrumDoubles()];
    private final double[] spectrum = fft.newSpectrum();
    private final double[] product = fft.newSpectrum();

    private HostRotation() {}

    /** Queues a bootstrap for every n + 1 keyswitched words, one to a thread. */
    static void launch(HostStream stream, FourierSquashKey key, int n, Span<Integer> switched, Span<Long> squashed) {
        stream.launch("bootstrap128", List.of(key.spectra(), switched, squashed), workers -> {
            HostRotation[] rotations = new HostRotation[workers.count()];
            workers.forEach(squashed.count() / BLOCK_LONGS, (worker, i) -> {
                if (rotations[worker] == null) {
                    rotations[worker] = new HostRotation();
                }
                MemorySegment input = switched.slice(i * (n + 1), n + 1).segment();
                long[] block =
                        rotations[worker].bootstrap(input, n, key.spectra().segment());
                squashed.slice(i * BLOCK_LONGS, BLOCK_LONGS).segment().copyFrom(MemorySegment.ofArray(block));
            });
        });
    }

    private long[] bootstrap(MemorySegment input, int n, MemorySegment key) {
        start(position(input, n));
        for (int step = 0; step < n; step++) {
            addExternalProduct(position(input, step), key, (long) step * ROWS);
        }
        return extract();
    }

    private static int position(MemorySegment input, int word) {
        return ModulusSwitch.round((long) input.getAtIndex(JAVA_INT, word) << Integer.SIZE, N);
    }

    /** The table, moved back by half a box, times X^-body. */
    private void start(int body) {
        for (long[] polynomial : accumulator) {
            Arrays.fill(polynomial, 0);
        }
        for (int j = 0; j < N; j++) {
            int source = j + body;
            int entry = (source + BOX / 2) / BOX % Encoding.TABLE_SIZE;
            Words.addShifted(accumulator[K], 2 * j, (source & N) == 0 ? entry : -entry, DELTA_LOG);
        }
    }

    /** ACC += GGSW x (ACC X^power - ACC). */
    private void addExternalProduct(int power, MemorySegment key, long firstRow) {
        for (double[] sum : sums) {
            Arrays.fill(sum, 0);
        }
        for (int p = 0; p < POLYNOMIALS; p++) {
            decompose(accumulator[p], power);
            for (int level = 0; level < LEVELS; level++) {
                fft.forwardIntegers(digits, level * N, spectrum);
                addRowProduct(key, firstRow + (long) level * POLYNOMIALS + p);
            }
        }
        for (int column = 0; column < POLYNOMIALS; column++) {
            fft.backwardAdd(sums[column], accumulator[column]);
        }
    }

    private void addRowProduct(MemorySegment key, long row) {
        for (int column = 0; column < POLYNOMIALS; column++) {
            long offset = (row * POLYNOMIALS + column) * product.length * Double.BYTES;
            MemorySegment.copy(key, JAVA_DOUBLE, offset, product, 0, product.length);
            fft.multiply(product, spectrum);
            fft.add(sums[column], product);
        }
    }

    /**
     * The balanced digits of a X^power - a, lowest level first. The FFT leaves the lowest 50 bits or so zero, so ties are
     * common. Odd coefficients round them down: if all rounded up, the secret's ones would add the bias together.
     */
    private void decompose(long[] a, int power) {
        for (int j = 0; j < N; j++) {
            int at = 2 * j;
            int source = 2 * ((j - power) & (N - 1));
            difference[at] = OFFSET[0] - j % 2;
            difference[at + 1] = OFFSET[1];
            Words.subtract(difference, at, a[at], a[at + 1]);
            if (((j - power) & N) == 0) {
                Words.add(difference, at, a[source], a[source + 1]);
            } else {
                Words.subtract(difference, at, a[source], a[source + 1]);
            }
            for (int level = 0; level < LEVELS; level++) {
                long bits = Words.shiftedRight(difference, at, LOWEST_WEIGHT_LOG + level * BASE_LOG);
                digits[level * N + j] = (bits & (2 * HALF_BASE - 1)) - HALF_BASE;
            }
        }
    }

    /** The constant coefficient, as an LWE under the flattened secret. */
    private long[] extract() {
        long[] block = new long[BLOCK_LONGS];
        for (int p = 0; p < POLYNOMIALS; p++) {
            System.arraycopy(accumulator[p], 0, block, p * POLYNOMIAL_LONGS, 2);
        }
        for (int p = 0; p < K; p++) {
            for (int j = 1; j < N; j++) {
                int source = 2 * (N - j);
                Words.subtract(block, 2 * (p * N + j), accumulator[p][source], accumulator[p][source + 1]);
            }
        }
        return block;
    }
}
