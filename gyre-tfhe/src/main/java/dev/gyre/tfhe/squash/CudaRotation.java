package dev.gyre.tfhe.squash;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.squash.Squashing.BLOCK_LONGS;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIALS;
import static dev.gyre.tfhe.squash.Squashing.POLYNOMIAL_LONGS;
import static dev.gyre.tfhe.squash.Squashing.ROWS;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaProperties;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.KernelImages;
import dev.gyre.tfhe.f128.CudaTwiddles;
import dev.gyre.tfhe.f128.Words;

/** Launches the kernels of bootstrap128.cu, whose head describes their two forms, for one key of n GGSWs. */
record CudaRotation(CudaStream stream, FourierSquashKey key, int n) {
    private static final int THREADS = 256;
    private static final int POLYNOMIAL_BYTES = POLYNOMIAL_LONGS * Long.BYTES;

    /** The accumulator and two work areas. */
    private static final int FUSED_SHARED_BYTES = (POLYNOMIALS + 2) * POLYNOMIAL_BYTES;

    /** Bounds the scratch of the stepwise form. */
    private static final int MOST_STEPWISE = 256;

    static long scratchBytes(long count) {
        return Math.min(count, MOST_STEPWISE) * (POLYNOMIALS + ROWS) * POLYNOMIAL_BYTES;
    }

    /** The fused form takes as long for one ciphertext as for one on each multiprocessor, so it leaves a thin last wave. */
    static long fusedShare(CudaProperties card, long count) {
        if (card.sharedMemoryPerBlock() < FUSED_SHARED_BYTES) {
            return 0;
        }
        long lastWave = count % card.multiprocessors();
        return lastWave > card.multiprocessors() / 2 ? count : count - lastWave;
    }

    /** Bootstraps the first {@code fused} inputs in the fused form and the rest stepwise. */
    void run(Span<Integer> switched, Span<Long> squashed, long fused) {
        Words.aligned(squashed);
        long count = squashed.count() / BLOCK_LONGS;
        try (Lease<CudaTwiddles> lease = CudaTwiddles.lease(stream, Squashing.SIZE)) {
            Span<Double> twiddles = lease.value().table();
            if (fused > 0) {
                Grid grid = Grid.of(fused, THREADS).withSharedBytes(FUSED_SHARED_BYTES);
                stream.launch(kernel("fused"), grid, switched, squashed, key.spectra(), twiddles, n);
            }
            for (long first = fused; first < count; first += MOST_STEPWISE) {
                long part = Math.min(MOST_STEPWISE, count - first);
                stepwise(
                        switched.slice(first * (n + 1), part * (n + 1)),
                        squashed.slice(first * BLOCK_LONGS, part * BLOCK_LONGS),
                        twiddles);
            }
        }
    }

    private void stepwise(Span<Integer> switched, Span<Long> squashed, Span<Double> twiddles) {
        long count = squashed.count() / BLOCK_LONGS;
        CudaKernel decompose = kernel("decompose");
        CudaKernel multiply = kernel("multiply");
        try (Scratch scratch = stream.scratch()) {
            Span<Long> accumulators = scratch.allocate(LONG, count * POLYNOMIALS * POLYNOMIAL_LONGS);
            Span<Double> digits = scratch.allocate(DOUBLE, count * ROWS * Squashing.SIZE.spectrumDoubles());
            Grid byRow = Grid.of(count * ROWS, THREADS);
            Grid byColumn = Grid.of(count * POLYNOMIALS, THREADS);
            stream.launch(kernel("start"), Grid.of(count, THREADS), switched, accumulators, n);
            for (int step = 0; step < n; step++) {
                stream.launch(decompose, byRow, switched, accumulators, digits, key.spectra(), twiddles, n, step);
                stream.launch(multiply, byColumn, digits, accumulators, key.spectra(), twiddles, step);
            }
            stream.launch(kernel("extract"), Grid.of(count, THREADS), accumulators, squashed);
        }
    }

    private CudaKernel kernel(String name) {
        return KernelImages.kernel(stream.device(), "bootstrap128", "bootstrap128_" + name);
    }
}
