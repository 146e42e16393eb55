package dev.gyre.tfhe.f128;

import dev.gyre.runtime.Span;

/**
 * The negacyclic FFT in double-double arithmetic, on batches of polynomials that lie end to end in a device's memory.
 * Every method checks its sizes, queues its work on the stream and returns.
 *
 * <p>The error of a product is about 2^-103 of the size that its coefficients have before they are reduced modulo 1. A
 * spectrum's layout is the device's own, so spectra cannot move between a CPU and a GPU.
 */
public abstract sealed class Fft128 permits HostFft128, CudaFft128 {
    final PolynomialSize size;

    Fft128(PolynomialSize size) {
        this.size = size;
    }

    /** Transforms polynomials of N signed integers. */
    public final void forwardIntegers(Span<Long> polynomials, Span<Double> spectra) {
        queueForwardIntegers(polynomials, spectra, batch(polynomials, size.coefficients(), spectra));
    }

    /** Transforms polynomials of N torus values, each taken in [-1/2, 1/2). */
    public final void forwardTorus(Span<Long> polynomials, Span<Double> spectra) {
        queueForwardTorus(polynomials, spectra, batch(polynomials, size.torusLongs(), spectra));
    }

    /** The inverse transform, reduced modulo 1. The spectra are kept. */
    public final void backwardTorus(Span<Double> spectra, Span<Long> polynomials) {
        queueBackwardTorus(spectra, polynomials, batch(polynomials, size.torusLongs(), spectra));
    }

    /** Multiplies each of {@code spectra} by its factor. */
    public final void multiply(Span<Double> factors, Span<Double> spectra) {
        queueMultiply(factors, spectra, batch(factors, size.spectrumDoubles(), spectra));
    }

    private long batch(Span<?> other, int elementsEach, Span<Double> spectra) {
        long batch = spectra.count() / size.spectrumDoubles();
        if (spectra.count() != batch * size.spectrumDoubles() || other.count() != batch * elementsEach) {
            throw new IllegalArgumentException("%s and %s are not one batch, of %d and of %d elements each"
                    .formatted(other, spectra, elementsEach, size.spectrumDoubles()));
        }
        if (other.overlaps(spectra)) {
            throw new IllegalArgumentException(other + " and " + spectra + " overlap");
        }
        return batch;
    }

    abstract void queueForwardIntegers(Span<Long> polynomials, Span<Double> spectra, long batch);

    abstract void queueForwardTorus(Span<Long> polynomials, Span<Double> spectra, long batch);

    abstract void queueBackwardTorus(Span<Double> spectra, Span<Long> polynomials, long batch);

    abstract void queueMultiply(Span<Double> factors, Span<Double> spectra, long batch);
}
