package dev.gyre.tfhe.squash;

import static dev.gyre.tfhe.squash.Squashing.POLYNOMIALS;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIAL_LONGS;
import static dev.gyre.tfhe.squash.Squashing.ROWS;

import dev.gyre.runtime.Span;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.cuda.SeedExpansion;
import dev.gyre.tfhe.f128.Transform;
import java.lang.foreign.MemorySegment;

/**
 * The spectra of all polynomials of a {@link SquashKey}, in its order, resident in a device's cache. The device expands
 * and transforms a few rows at a time, so the expanded key is never whole anywhere.
 */
record FourierSquashKey(Span<Double> spectra) {
    /** A row has this many longs expanded, and as many doubles transformed. */
    static final long ROW_ELEMENTS = (long) POLYNOMIALS * POLYNOMIAL_LONGS;

    /** The most device memory that it takes, also while it is being converted. */
    static long bytes(int inputDimension) {
        return (long) inputDimension * ROWS * ROW_ELEMENTS * Double.BYTES + SeedExpansion.PIECE_BYTES;
    }

    static void convertGgsw(SeededRows rows, int ggsw, Span<Double> spectra) {
        Transform fft = Transform.of(Squashing.SIZE);
        double[] spectrum = fft.newSpectrum();
        for (int row = ggsw * ROWS; row < (ggsw + 1) * ROWS; row++) {
            long[] words = rows.expand(row, 1);
            for (int at = 0; at < words.length; at += POLYNOMIAL_LONGS) {
                fft.forwardTorus(words, at, spectrum);
                spectra.slice(row * ROW_ELEMENTS + at, spectrum.length)
                        .segment()
                        .copyFrom(MemorySegment.ofArray(spectrum));
            }
        }
    }
}
