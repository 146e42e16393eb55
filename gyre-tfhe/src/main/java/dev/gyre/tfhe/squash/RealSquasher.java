package dev.gyre.tfhe.squash;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.tfhe.squash.Squashing.BLOCK_LONGS;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.ModulusSwitch;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.kernel.Kernels;

/**
 * The ordinary keyswitch, the centred modulus switch, and a blind rotation modulo 2^128.
 *
 * <p>The rotation is classical even where the other keys are multi-bit, and so needs the centred switch there too.
 */
public final class RealSquasher implements Squasher {
    private final Kernels kernels;
    private final KeyswitchKey keyswitch;
    private final SquashKey key;
    private final Parameters parameters;

    public RealSquasher(Kernels kernels, EvaluationKeys keys, SquashKey key) {
        if (key.inputDimension() != keys.parameters().lweDimension()) {
            throw new IllegalArgumentException("a squashing key for %d bits does not fit the parameters '%s'"
                    .formatted(key.inputDimension(), keys.parameters().name()));
        }
        this.kernels = kernels;
        this.key = key;
        keyswitch = keys.keyswitch().centred();
        parameters = keys.parameters();
    }

    @Override
    public int blockLongs() {
        return BLOCK_LONGS;
    }

    @Override
    public long width() {
        return switch (kernels.device()) {
            case HostDevice host -> host.threads();
            case CudaDevice cuda -> cuda.properties().multiprocessors();
        };
    }

    /** A keyswitch key that had to be centred is resident a second time, and takes less than it would expanded. */
    @Override
    public long keyBytes() {
        long expanded =
                (long) keyswitch.rows().count() * keyswitch.rows().shape().words() * Long.BYTES;
        return FourierKey.bytes(key) + (parameters.modulusSwitch() == ModulusSwitch.CENTRED ? 0 : expanded);
    }

    @Override
    public long scratchBytes(long blocks) {
        long each = (key.inputDimension() + 1L) * Integer.BYTES;
        long rotation = kernels.device() instanceof CudaDevice ? CudaRotation.scratchBytes(blocks) : 0;
        return Math.multiplyExact(blocks, each) + kernels.scratchBytes(parameters, blocks) + rotation;
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return FourierKey.lease(stream, key)::close;
    }

    @Override
    public void squash(Stream stream, Span<Long> blocks, Span<Long> squashed) {
        long count = Squashing.count(blocks, Kernels.BLOCK_WORDS, squashed, BLOCK_LONGS);
        if (count == 0) {
            return;
        }
        int n = key.inputDimension();
        try (Lease<FourierKey> lease = FourierKey.lease(stream, key);
                Scratch scratch = stream.scratch()) {
            Span<Integer> switched = scratch.allocate(INT, count * (n + 1));
            kernels.keyswitch(stream, keyswitch, blocks, switched);
            switch (stream) {
                case HostStream host -> HostRotation.launch(host, lease.value(), n, switched, squashed);
                case CudaStream cuda ->
                    new CudaRotation(cuda, lease.value(), n)
                            .run(
                                    switched,
                                    squashed,
                                    CudaRotation.fusedShare(cuda.device().properties(), count));
            }
        }
    }
}
