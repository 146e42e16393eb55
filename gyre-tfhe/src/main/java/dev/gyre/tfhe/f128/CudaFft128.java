package dev.gyre.tfhe.f128;

import static dev.gyre.tfhe.f128.Words.aligned;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.KernelImages;

/** Launches the kernels of fft128.cu. */
public final class CudaFft128 extends Fft128 {
    private static final long NULL = 0;

    private final CudaStream stream;
    private final int sharedLimit;

    public CudaFft128(CudaStream stream, PolynomialSize size) {
        this(stream, size, stream.device().properties().sharedMemoryPerBlock());
    }

    /** A transform that needs more than {@code sharedLimit} bytes of shared memory works in global scratch instead. */
    CudaFft128(CudaStream stream, PolynomialSize size, int sharedLimit) {
        super(size);
        this.stream = stream;
        this.sharedLimit = sharedLimit;
    }

    @Override
    void queueForwardIntegers(Span<Long> polynomials, Span<Double> spectra, long batch) {
        transform("fft128_forward_integers", polynomials, spectra, batch);
    }

    @Override
    void queueForwardTorus(Span<Long> polynomials, Span<Double> spectra, long batch) {
        transform("fft128_forward_torus", polynomials, spectra, batch);
    }

    @Override
    void queueBackwardTorus(Span<Double> spectra, Span<Long> polynomials, long batch) {
        transform("fft128_backward_torus", spectra, polynomials, batch);
    }

    @Override
    void queueMultiply(Span<Double> factors, Span<Double> spectra, long batch) {
        stream.launch(kernel("fft128_multiply"), grid(batch), aligned(factors), aligned(spectra), size.logPoints());
    }

    private void transform(String name, Span<?> sources, Span<?> targets, long batch) {
        int workBytes = size.spectrumDoubles() * Double.BYTES;
        boolean shared = workBytes <= sharedLimit;
        try (Lease<CudaTwiddles> twiddles = CudaTwiddles.lease(stream, size);
                Scratch scratch = stream.scratch()) {
            stream.launch(
                    kernel(name),
                    grid(batch).withSharedBytes(shared ? workBytes : 0),
                    aligned(sources),
                    aligned(targets),
                    shared ? NULL : scratch.allocate(ElementType.DOUBLE, batch * size.spectrumDoubles()),
                    twiddles.value().table(),
                    size.logPoints());
        }
    }

    private Grid grid(long batch) {
        return Grid.of(batch, size.points() / 4);
    }

    private CudaKernel kernel(String name) {
        return KernelImages.kernel(stream.device(), "fft128", name);
    }
}
