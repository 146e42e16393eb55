package dev.gyre.internal.key;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import java.util.List;
import java.util.Objects;

/**
 * The kind in an imported server key that takes in what a dedicated public key encrypted: a keyswitch from that key's own
 * secret, which is as long as the large one, to the small secret.
 */
public enum CastingKey implements KeyKind<KeyswitchKey> {
    KIND;

    /** The same for all parameter sets. */
    public static final Decomposition DECOMPOSITION = new Decomposition(4, 4);

    public static long rowCount(Parameters p) {
        return (long) p.glwe().maskWords() * DECOMPOSITION.levels();
    }

    /** The keys whose bootstrap starts with a casting key in place of the usual keyswitch. */
    public static EvaluationKeys before(KeyswitchKey key, EvaluationKeys usual) {
        Parameters p = usual.parameters();
        Parameters casting = new Parameters(
                p.name(),
                p.lweDimension(),
                p.lweNoise(),
                p.glwe(),
                p.glweNoise(),
                p.bootstrap(),
                DECOMPOSITION,
                p.modulusSwitch(),
                p.groupSize());
        return new EvaluationKeys(casting, key, usual.bootstrap());
    }

    @Override
    public String tag() {
        return "casting";
    }

    /** Only for an owner who has a dedicated secret. */
    @Override
    public KeyswitchKey generate(OwnerSecrets owner) {
        Parameters p = owner.parameters();
        return KeyswitchKey.generate(
                Objects.requireNonNull(owner.dedicated()),
                owner.keys().small(),
                DECOMPOSITION,
                p.modulusSwitch(),
                p.lweNoise(),
                SecretRandom.create());
    }

    @Override
    public List<SeededRows> rows(KeyswitchKey key) {
        return List.of(key.rows());
    }

    @Override
    public List<Long> bodyWords(Parameters p) {
        return List.of(rowCount(p));
    }

    @Override
    public KeyswitchKey assemble(Parameters p, List<StoredRows> stored) {
        SeededRows rows = stored.getFirst().shaped(GlweShape.lwe(p.lweDimension()));
        return new KeyswitchKey(p.glwe().maskWords(), DECOMPOSITION, p.modulusSwitch(), rows);
    }

    /** It is smaller than the keyswitch and bootstrap keys together. */
    @Override
    public long deviceBytes(Backend backend, ServerMaterial keys) {
        return BootstrapKeys.KIND.deviceBytes(backend, keys);
    }

    @Override
    public GyreException missing() {
        return new GyreException(
                ErrorCode.MISSING_KEY,
                "a ciphertext was made with a dedicated public key, but this server"
                        + " key has no casting key: use keys and data of the same owner");
    }
}
