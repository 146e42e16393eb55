package dev.gyre.internal.squash;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.key.StoredRows;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.squash.SquashKey;
import dev.gyre.tfhe.squash.SquashSecret;
import dev.gyre.tfhe.squash.Squasher;
import java.util.List;

/** The kind of key that squashes noise. */
public enum SquashingKey implements KeyKind<SquashKey> {
    KIND;

    /** It never changes: stored results depend on it. */
    private static final String SECRET_LABEL = "gyre squashing secret 1";

    /** Derived from the client key, so that any client key can ask for squashing later, and its file stays as it is. */
    public static SquashSecret secret(OwnerSecrets owner) {
        return new SquashSecret(
                BinarySecret.generate(SquashSecret.BITS, SecretRandom.fromSeed(owner.derive(SECRET_LABEL))));
    }

    static Squasher squasher(Backend backend, ServerMaterial keys) {
        return backend.squasher(keys.parameters(), keys.key(BootstrapKeys.KIND), keys.key(KIND));
    }

    @Override
    public String tag() {
        return "squashing";
    }

    @Override
    public SquashKey generate(OwnerSecrets owner) {
        return SquashKey.generate(owner.keys().small(), secret(owner), SecretRandom.create());
    }

    @Override
    public List<SeededRows> rows(SquashKey key) {
        return List.of(key.rows());
    }

    @Override
    public List<Long> bodyWords(Parameters p) {
        return List.of(SquashKey.bodyLongs(p.lweDimension()));
    }

    @Override
    public SquashKey assemble(Parameters p, List<StoredRows> stored) {
        return new SquashKey(
                p.lweDimension(), stored.getFirst().seed(), stored.getFirst().bodies());
    }

    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return squasher(backend, keys).keyBytes();
    }

    @Override
    public Kernels.Hold hold(Backend backend, ServerMaterial keys, Stream stream) {
        return squasher(backend, keys).hold(stream);
    }

    @Override
    public GyreException missing() {
        return new GyreException(
                ErrorCode.MISSING_KEY,
                "this server key cannot squash noise",
                Remedy.of("make one that can", Remedy.Setting.SERVER_KEY, "SQUASHING"));
    }
}
