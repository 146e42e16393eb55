package dev.gyre.internal.schedule;

import dev.gyre.internal.data.Casting;
import dev.gyre.internal.data.LoadContext;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * One device of an engine, with its kernels and the owner's keys.
 *
 * @param backend the kernels that run
 * @param model the kernels whose memory is planned for. They differ only under a simulated key, where they are those of
 *     the device that was asked for, so that a dry run is cut up and counted as the real one would be.
 */
public record DeviceContext(Backend backend, Backend model, ServerMaterial key, Capacity capacity) {
    /** For alignment and guard bytes. */
    private static final long SLACK = 1 << 16;

    public Device device() {
        return backend.device();
    }

    public Evaluator evaluator() {
        return BootstrapKeys.evaluator(backend, key);
    }

    public LoadContext on(Stream stream) {
        return new LoadContext(stream, backend, evaluator(), key);
    }

    /** The most bootstraps to queue at once. The simulated kernels are so fast that layers need no cutting. */
    public long batch() {
        return KnownParameters.isSimulated(key.id()) ? Long.MAX_VALUE : capacity.batch();
    }

    public long keyBytes(Set<KeyKind<?>> kinds) {
        return kinds.stream().mapToLong(kind -> kind.deviceBytes(model, key)).sum();
    }

    /** What loading inputs and running layers of up to so many bootstraps take, beside the blocks. */
    public long scratchBytes(long bootstraps) {
        Evaluator sizes = BootstrapKeys.evaluator(model, key);
        long casting = key.id().imported() ? Casting.scratchBytes(sizes) : 0;
        return sizes.scratchBytes(Math.min(capacity.batch(), bootstraps)) + casting + SLACK;
    }

    /** Keeps keys on the device until the result is closed. */
    Kernels.Hold hold(Set<KeyKind<?>> kinds, Stream stream) {
        List<Kernels.Hold> holds = new ArrayList<>();
        Kernels.Hold all = () -> holds.reversed().forEach(Kernels.Hold::close);
        try {
            kinds.forEach(kind -> holds.add(kind.hold(backend, key, stream)));
        } catch (RuntimeException | Error e) {
            all.close();
            throw e;
        }
        return all;
    }
}
