package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.key.StoredRows;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.scan.ScanKernels;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanSecret;
import java.util.List;

/** The kind of key that scans planes. */
public enum ScanningKey implements KeyKind<ScanKey> {
    KIND;

    /** It never changes: stored results depend on it. */
    private static final String SECRET_LABEL = "gyre scan secret 1";

    /** Derived from the client key, so that any client key can have a scan key made, and its file stays as it is. */
    public static ScanSecret secret(OwnerSecrets owner) {
        return ScanSecret.generate(SecretRandom.fromSeed(owner.derive(SECRET_LABEL)));
    }

    static ScanKernels kernels(Backend backend, ServerMaterial keys) {
        return backend.scan(keys.key(KIND));
    }

    @Override
    public String tag() {
        return "scan";
    }

    @Override
    public ScanKey generate(OwnerSecrets owner) {
        return secret(owner).scanKey(owner.keys(), SecretRandom.create());
    }

    @Override
    public List<SeededRows> rows(ScanKey key) {
        return List.of(key.rows());
    }

    @Override
    public List<Long> bodyWords(Parameters parameters) {
        return List.of((long) ScanKey.ROWS * N);
    }

    @Override
    public ScanKey assemble(Parameters parameters, List<StoredRows> stored) {
        return new ScanKey(stored.getFirst().shaped(ScanKey.SHAPE));
    }

    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return kernels(backend, keys).keyBytes();
    }

    @Override
    public Kernels.Hold hold(Backend backend, ServerMaterial keys, Stream stream) {
        return kernels(backend, keys).hold(stream);
    }

    @Override
    public GyreException missing() {
        return new GyreException(
                ErrorCode.MISSING_KEY,
                "this server key cannot scan",
                Remedy.of("make one that can", Remedy.Setting.SERVER_KEY));
    }
}
