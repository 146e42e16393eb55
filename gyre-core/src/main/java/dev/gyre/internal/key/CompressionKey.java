package dev.gyre.internal.key;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.pack.Pack;
import dev.gyre.tfhe.pack.PackingKey;
import dev.gyre.tfhe.pack.PackingSecret;
import java.util.List;

/** The kind of key that packs results. */
public enum CompressionKey implements KeyKind<PackingKey> {
    KIND;

    /** It never changes: stored results depend on it. */
    private static final String SECRET_LABEL = "gyre packing secret 1";

    /** Derived from the client key, so that any client key can ask for compression later, and its file stays as it is. */
    public static PackingSecret secret(OwnerSecrets owner) {
        return PackingSecret.generate(SecretRandom.fromSeed(owner.derive(SECRET_LABEL)));
    }

    @Override
    public String tag() {
        return "compression";
    }

    @Override
    public PackingKey generate(OwnerSecrets owner) {
        return secret(owner).packingKey(owner.keys(), SecretRandom.create());
    }

    @Override
    public List<SeededRows> rows(PackingKey key) {
        return List.of(key.rows());
    }

    @Override
    public List<Long> bodyWords(Parameters p) {
        return List.of((long) PackingKey.ROWS * Pack.CAPACITY);
    }

    @Override
    public PackingKey assemble(Parameters p, List<StoredRows> stored) {
        return new PackingKey(stored.getFirst().shaped(Pack.SHAPE));
    }

    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return backend.packer().keyBytes();
    }

    @Override
    public GyreException missing() {
        return new GyreException(
                ErrorCode.MISSING_KEY,
                "this server key cannot compress results",
                Remedy.of("make one that can", Remedy.Setting.SERVER_KEY, "COMPRESSION"));
    }
}
