package dev.gyre.tfhe.squash;

import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.kernel.Evaluator;
import java.util.List;
import java.util.function.Supplier;

/** Squashes on the host, one block to a thread. */
public final class HostSquasher extends RealSquasher {
    private final HostDevice device;

    public HostSquasher(Evaluator.Real ordinary, Supplier<SquashKey> key, HostDevice device) {
        super(ordinary, key);
        this.device = device;
    }

    @Override
    public long width() {
        return device.threads();
    }

    @Override
    void transform(Stream stream, SeededRows rows, Span<Double> spectra) {
        ((HostStream) stream)
                .launch(
                        "convert the squashing key",
                        List.of(spectra),
                        workers -> workers.forEach(
                                rows.count() / Squashing.ROWS,
                                (_, i) -> FourierSquashKey.convertGgsw(rows, (int) i, spectra)));
    }

    @Override
    void rotate(Stream stream, FourierSquashKey key, int n, Span<Integer> switched, Span<Long> squashed) {
        HostRotation.launch((HostStream) stream, key, n, switched, squashed);
    }
}
