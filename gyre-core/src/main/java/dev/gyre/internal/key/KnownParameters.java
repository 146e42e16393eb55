package dev.gyre.internal.key;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.KeyId;
import dev.gyre.tfhe.Parameters;

/** The parameter sets that a key file may name: the secure ones, and no others. */
public final class KnownParameters {
    /** Stands in a key's id for the simulated kernels, whose blocks are not encrypted. */
    public static final String SIMULATED = "simulated";

    private KnownParameters() {}

    public static boolean isSimulated(KeyId key) {
        return key.parameters().equals(SIMULATED);
    }

    static Parameters of(KeyId key, String fileName) {
        String name = key.parameters();
        return Parameters.SECURE.stream()
                .filter(parameters -> parameters.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new GyreException(
                        ErrorCode.NEWER_FORMAT,
                        fileName + " has the parameters '" + name + "', which this release does not know"));
    }
}
