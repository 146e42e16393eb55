package dev.gyre.internal.key;

import dev.gyre.GyreException;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.List;

/**
 * One kind of key in a server key: how it is made and stored, and what it takes on a device. Every kind is stored as some
 * arrays of seeded rows. {@code ServerKey.Feature} lists the kinds that an owner can ask for.
 *
 * @param <K> the key, as the kernels take it
 */
public interface KeyKind<K> {
    /** Names this kind in a file. It never changes. */
    String tag();

    /** A new key. The owner is never a simulated one. */
    K generate(OwnerSecrets owner);

    /** The arrays to store. */
    List<SeededRows> rows(K key);

    /** How many body words each of those arrays has. */
    List<Long> bodyWords(Parameters parameters);

    /** The key from its stored arrays, which have the lengths that {@link #bodyWords} gives. */
    K assemble(Parameters parameters, List<StoredRows> stored);

    /** The most memory that it takes on a device, also while it is being converted. This must not read the key. */
    long deviceBytes(Backend backend, ServerMaterial keys);

    /** Keeps the key on a device until the result is closed. Without this, kernels fetch it when they need it. */
    default Kernels.Hold hold(Backend backend, ServerMaterial keys, Stream stream) {
        return () -> {};
    }

    /** The refusal of work that needs this kind, under a server key that lacks it. */
    GyreException missing();
}
