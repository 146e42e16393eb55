package dev.gyre.tfhe.squash;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.cuda.SeedExpansion;
import dev.gyre.tfhe.f128.CudaFft128;
import dev.gyre.tfhe.f128.Fft128;
import dev.gyre.tfhe.kernel.Evaluator;
import java.util.function.Supplier;

/** Squashes on a GPU, one block to a multiprocessor. */
public final class CudaSquasher extends RealSquasher {
    private final CudaDevice device;

    public CudaSquasher(Evaluator.Real ordinary, Supplier<SquashKey> key, CudaDevice device) {
        super(ordinary, key);
        this.device = device;
    }

    @Override
    public long width() {
        return device.properties().multiprocessors();
    }

    @Override
    public long scratchBytes(long blocks) {
        return super.scratchBytes(blocks) + CudaRotation.scratchBytes(blocks);
    }

    @Override
    void transform(Stream stream, SeededRows rows, Span<Double> spectra) {
        Fft128 fft = new CudaFft128((CudaStream) stream, Squashing.SIZE);
        SeedExpansion.inPieces(
                (CudaStream) stream,
                rows,
                1,
                (piece, first) ->
                        fft.forwardTorus(piece, spectra.slice(first * FourierSquashKey.ROW_ELEMENTS, piece.count())));
    }

    @Override
    void rotate(Stream stream, FourierSquashKey key, int n, Span<Integer> switched, Span<Long> squashed) {
        long fused = CudaRotation.fusedShare(device.properties(), squashed.count() / Squashing.BLOCK_LONGS);
        new CudaRotation((CudaStream) stream, key, n).run(switched, squashed, fused);
    }
}
