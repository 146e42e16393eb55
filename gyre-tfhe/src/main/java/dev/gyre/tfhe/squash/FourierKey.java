package dev.gyre.tfhe.squash;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIALS;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIAL_LONGS;
import static dev.gyre.tfhe.squash.Squashing.ROWS;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.cuda.SeedExpansion;
import dev.gyre.tfhe.f128.Fft128;
import dev.gyre.tfhe.f128.Transform;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * The spectra of all polynomials of a {@link SquashKey}, in its order, resident in a device's cache. The device expands
 * and transforms a few rows at a time, so the expanded key is never whole anywhere.
 */
record FourierKey(Span<Double> spectra) {
    /** A row has this many longs expanded, and as many doubles transformed. */
    private static final long ROW_ELEMENTS = (long) POLYNOMIALS * POLYNOMIAL_LONGS;

    /** The most device memory that it takes, also while it is being converted. */
    static long bytes(SquashKey key) {
        return key.rows().count() * ROW_ELEMENTS * Double.BYTES + SeedExpansion.PIECE_BYTES;
    }

    static Lease<FourierKey> lease(Stream stream, SquashKey key) {
        return stream.device().cache().lease(key.hash(), FourierKey.class, stream, home -> convert(key.rows(), home));
    }

    private static FourierKey convert(SeededRows rows, Residence home) {
        Span<Double> spectra = home.allocate(DOUBLE, rows.count() * ROW_ELEMENTS);
        switch (home.stream()) {
            case HostStream host ->
                host.launch(
                        "convert the squashing key",
                        List.of(spectra),
                        workers -> workers.forEach(rows.count() / ROWS, (_, i) -> convertGgsw(rows, (int) i, spectra)));
            case CudaStream cuda -> {
                Fft128 fft = Fft128.on(cuda, Squashing.SIZE);
                SeedExpansion.inPieces(
                        cuda,
                        rows,
                        1,
                        (piece, first) -> fft.forwardTorus(piece, spectra.slice(first * ROW_ELEMENTS, piece.count())));
            }
        }
        return new FourierKey(spectra);
    }

    private static void convertGgsw(SeededRows rows, int ggsw, Span<Double> spectra) {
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
