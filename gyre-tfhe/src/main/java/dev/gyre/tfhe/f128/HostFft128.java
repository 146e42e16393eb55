package dev.gyre.tfhe.f128;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** Shares a batch among the host's threads, each of which copies one polynomial at a time through its own arrays. */
public final class HostFft128 extends Fft128 {
    private final HostStream stream;
    private final Transform transform;

    private final class Buffers {
        final long[] integers = new long[size.coefficients()];
        final long[] words = new long[size.torusLongs()];
        final double[] spectrum = transform.newSpectrum();
        final double[] factor = transform.newSpectrum();
    }

    private interface Work {
        void run(Buffers buffers, MemorySegment source, MemorySegment target);
    }

    public HostFft128(HostStream stream, PolynomialSize size) {
        super(size);
        this.stream = stream;
        transform = Transform.of(size);
    }

    @Override
    void queueForwardIntegers(Span<Long> polynomials, Span<Double> spectra, long batch) {
        launch("fft128 forward from integers", polynomials, spectra, batch, (buffers, source, target) -> {
            MemorySegment.ofArray(buffers.integers).copyFrom(source);
            transform.forwardIntegers(buffers.integers, 0, buffers.spectrum);
            target.copyFrom(MemorySegment.ofArray(buffers.spectrum));
        });
    }

    @Override
    void queueForwardTorus(Span<Long> polynomials, Span<Double> spectra, long batch) {
        launch("fft128 forward from the torus", polynomials, spectra, batch, (buffers, source, target) -> {
            MemorySegment.ofArray(buffers.words).copyFrom(source);
            transform.forwardTorus(buffers.words, 0, buffers.spectrum);
            target.copyFrom(MemorySegment.ofArray(buffers.spectrum));
        });
    }

    @Override
    void queueBackwardTorus(Span<Double> spectra, Span<Long> polynomials, long batch) {
        launch("fft128 backward", spectra, polynomials, batch, (buffers, source, target) -> {
            MemorySegment.ofArray(buffers.spectrum).copyFrom(source);
            Arrays.fill(buffers.words, 0);
            transform.backwardAdd(buffers.spectrum, buffers.words);
            target.copyFrom(MemorySegment.ofArray(buffers.words));
        });
    }

    @Override
    void queueMultiply(Span<Double> factors, Span<Double> spectra, long batch) {
        launch("fft128 multiply", factors, spectra, batch, (buffers, source, target) -> {
            MemorySegment.ofArray(buffers.factor).copyFrom(source);
            MemorySegment.ofArray(buffers.spectrum).copyFrom(target);
            transform.multiply(buffers.spectrum, buffers.factor);
            target.copyFrom(MemorySegment.ofArray(buffers.spectrum));
        });
    }

    private void launch(String name, Span<?> sources, Span<?> targets, long batch, Work work) {
        stream.launch(name, List.of(sources, targets), workers -> {
            Buffers[] buffers = new Buffers[workers.count()];
            workers.forEach(batch, (worker, i) -> {
                if (buffers[worker] == null) {
                    buffers[worker] = new Buffers();
                }
                work.run(buffers[worker], member(sources, i, batch), member(targets, i, batch));
            });
        });
    }

    private static MemorySegment member(Span<?> span, long index, long batch) {
        long bytes = span.bytes() / batch;
        return span.segment().asSlice(index * bytes, bytes);
    }
}
