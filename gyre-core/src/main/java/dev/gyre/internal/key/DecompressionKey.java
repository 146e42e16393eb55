package dev.gyre.internal.key;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.pack.Pack;
import java.util.List;

/** The kind of key that bootstraps packed values back into blocks. */
public enum DecompressionKey implements KeyKind<BootstrapKey> {
    KIND;

    private static final int INPUT_DIMENSION = Pack.SHAPE.maskWords();

    @Override
    public String tag() {
        return "decompression";
    }

    @Override
    public BootstrapKey generate(OwnerSecrets owner) {
        return CompressionKey.secret(owner).decompressionKey(owner.keys(), SecretRandom.create());
    }

    @Override
    public List<SeededRows> rows(BootstrapKey key) {
        return List.of(key.rows());
    }

    @Override
    public List<Long> bodyWords(Parameters p) {
        return List.of(BootstrapKey.rowCount(INPUT_DIMENSION, p.glwe(), p.bootstrap(), p.groupSize())
                * p.glwe().polynomialSize());
    }

    @Override
    public BootstrapKey assemble(Parameters p, List<StoredRows> stored) {
        return new BootstrapKey(
                INPUT_DIMENSION, p.bootstrap(), p.groupSize(), stored.getFirst().shaped(p.glwe()));
    }

    /** A bootstrap key for a ninth more bits, which is less than the bootstrap and keyswitch keys together. */
    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return BootstrapKeys.KIND.deviceBytes(backend, keys)
                * INPUT_DIMENSION
                / keys.parameters().lweDimension();
    }

    @Override
    public GyreException missing() {
        return new GyreException(
                ErrorCode.MISSING_KEY,
                "the values are compressed, and this server key cannot decompress",
                Remedy.of("make one that can", Remedy.Setting.SERVER_KEY, "DECOMPRESSION"));
    }
}
