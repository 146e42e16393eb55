package dev.gyre.internal.wash;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.key.StoredRows;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import java.util.List;

/** The kind of key that washes results: a public key, with which the server encrypts zeros. It stays on the host. */
public enum WashingKey implements KeyKind<SeededRows> {
    KIND;

    @Override
    public String tag() {
        return "washing";
    }

    @Override
    public SeededRows generate(OwnerSecrets owner) {
        SecretKeys keys = owner.keys();
        return CompactPublicKey.generate(keys.large(), keys.parameters().glweNoise(), SecretRandom.create());
    }

    @Override
    public List<SeededRows> rows(SeededRows key) {
        return List.of(key);
    }

    @Override
    public List<Long> bodyWords(Parameters parameters) {
        return List.of((long) parameters.glwe().maskWords());
    }

    @Override
    public SeededRows assemble(Parameters parameters, List<StoredRows> stored) {
        return stored.getFirst().shaped(new GlweShape(1, parameters.glwe().maskWords()));
    }

    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return 0;
    }

    @Override
    public GyreException missing() {
        return new GyreException(
                ErrorCode.MISSING_KEY,
                "this server key cannot wash a result, whose noise would then tell of rows under a public key",
                Remedy.of("make one that can", Remedy.Setting.SERVER_KEY),
                Remedy.of("let the result hold more than the answer", Remedy.Setting.REVEAL, "rows"));
    }
}
