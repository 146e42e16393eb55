package dev.gyre.tfhe.squash;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.tfhe.squash.Squashing.BLOCK_LONGS;

import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.Lazy;
import dev.gyre.tfhe.ModulusSwitch;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.function.Supplier;

/**
 * The ordinary keyswitch, the centred modulus switch, and a blind rotation modulo 2^128.
 *
 * <p>The rotation is classical even where the other keys are multi-bit, and so needs the centred switch there too.
 */
public abstract sealed class RealSquasher implements Squasher permits HostSquasher, CudaSquasher {
    private final Kernels kernels;
    private final Parameters parameters;
    private final Supplier<KeyswitchKey> keyswitch;
    private final Supplier<SquashKey> key;

    RealSquasher(Evaluator.Real ordinary, Supplier<SquashKey> key) {
        kernels = ordinary.kernels();
        parameters = ordinary.parameters();
        keyswitch = new Lazy<>(() -> ordinary.keys().get().keyswitch().centred());
        this.key = key;
    }

    /** Queues filling {@code spectra} from the key's rows. */
    abstract void transform(Stream stream, SeededRows rows, Span<Double> spectra);

    /** Queues a blind rotation for every n + 1 keyswitched words. */
    abstract void rotate(Stream stream, FourierSquashKey key, int n, Span<Integer> switched, Span<Long> squashed);

    @Override
    public int blockLongs() {
        return BLOCK_LONGS;
    }

    /** A keyswitch key that had to be centred is resident a second time, and takes less than it would expanded. */
    @Override
    public long keyBytes() {
        int n = parameters.lweDimension();
        long expanded = EvaluationKeys.keyswitchBodyWords(parameters) * (n + 1) * Long.BYTES;
        return FourierSquashKey.bytes(n) + (parameters.modulusSwitch() == ModulusSwitch.CENTRED ? 0 : expanded);
    }

    @Override
    public long scratchBytes(long blocks) {
        long each = (parameters.lweDimension() + 1L) * Integer.BYTES;
        return Math.multiplyExact(blocks, each) + kernels.scratchBytes(parameters, blocks);
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return lease(stream)::close;
    }

    @Override
    public void squash(Stream stream, Span<Long> blocks, Span<Long> squashed) {
        long count = Squashing.count(blocks, Kernels.BLOCK_WORDS, squashed, BLOCK_LONGS);
        if (count == 0) {
            return;
        }
        int n = parameters.lweDimension();
        try (Lease<FourierSquashKey> lease = lease(stream);
                Scratch scratch = stream.scratch()) {
            Span<Integer> switched = scratch.allocate(INT, count * (n + 1));
            kernels.keyswitch(stream, keyswitch.get(), blocks, switched);
            rotate(stream, lease.value(), n, switched, squashed);
        }
    }

    Lease<FourierSquashKey> lease(Stream stream) {
        SquashKey stored = key.get();
        if (stored.inputDimension() != parameters.lweDimension()) {
            throw new IllegalArgumentException("a squashing key for %d bits does not fit the parameters '%s'"
                    .formatted(stored.inputDimension(), parameters.name()));
        }
        return stream.device().cache().lease(stored.hash(), FourierSquashKey.class, stream, home -> {
            Span<Double> spectra = home.allocate(DOUBLE, stored.rows().count() * FourierSquashKey.ROW_ELEMENTS);
            transform(home.stream(), stored.rows(), spectra);
            return new FourierSquashKey(spectra);
        });
    }
}
