package dev.gyre;

import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.spi.Keys;
import dev.gyre.tfhe.Parameters;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Client keys that all tests of a JVM share, so that each server key is made once. */
public final class TestKeys {
    private static final ClientKey SIMULATED = Keys.simulated();
    private static final Map<Parameters, ClientKey> SHARED = new ConcurrentHashMap<>();

    private TestKeys() {}

    /** Nothing is encrypted, and engines run the simulated kernels. */
    public static ClientKey simulated() {
        return SIMULATED;
    }

    /** Insecure, and 50 times faster on the real kernels. No key file can hold it. */
    public static ClientKey toy() {
        return of(dev.gyre.tfhe.TestKeys.TOY);
    }

    public static ClientKey real() {
        return of(Parameters.DEFAULT);
    }

    public static ClientKey of(Parameters parameters) {
        return SHARED.computeIfAbsent(parameters, p -> new ClientKey(OwnerSecrets.generate(p)));
    }

    /** A toy key of another owner. */
    public static ClientKey anotherToy() {
        return new ClientKey(OwnerSecrets.generate(dev.gyre.tfhe.TestKeys.TOY));
    }
}
