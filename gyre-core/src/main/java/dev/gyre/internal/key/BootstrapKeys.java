package dev.gyre.internal.key;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.List;

/** The kind that every server key has: the keyswitch key and the bootstrap key, which a table look-up needs. */
public enum BootstrapKeys implements KeyKind<EvaluationKeys> {
    KIND;

    /** The kernels that run layers under a server key. */
    public static Evaluator evaluator(Backend backend, ServerMaterial keys) {
        return backend.evaluator(keys.parameters(), keys.key(KIND));
    }

    @Override
    public String tag() {
        return "bootstrap";
    }

    @Override
    public EvaluationKeys generate(OwnerSecrets owner) {
        return owner.keys().evaluationKeys(SecretRandom.create());
    }

    @Override
    public List<SeededRows> rows(EvaluationKeys keys) {
        return List.of(keys.keyswitch().rows(), keys.bootstrap().rows());
    }

    @Override
    public List<Long> bodyWords(Parameters p) {
        return List.of(EvaluationKeys.keyswitchBodyWords(p), EvaluationKeys.bootstrapBodyWords(p));
    }

    @Override
    public EvaluationKeys assemble(Parameters p, List<StoredRows> stored) {
        StoredRows keyswitch = stored.getFirst();
        StoredRows bootstrap = stored.getLast();
        return EvaluationKeys.of(p, keyswitch.seed(), keyswitch.bodies(), bootstrap.seed(), bootstrap.bodies());
    }

    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return evaluator(backend, keys).keyBytes();
    }

    @Override
    public Kernels.Hold hold(Backend backend, ServerMaterial keys, Stream stream) {
        return evaluator(backend, keys).hold(stream);
    }

    @Override
    public GyreException missing() {
        return new GyreException(
                ErrorCode.MISSING_KEY,
                "this server key cannot bootstrap",
                Remedy.of("make one that can", Remedy.Setting.SERVER_KEY));
    }
}
