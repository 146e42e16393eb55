package dev.gyre.internal.key;

import dev.gyre.GyreException;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;
import java.util.Optional;

/**
 * The part of an imported server key that takes in what a dedicated public key encrypted: a keyswitch from that key's
 * own secret, which is as long as the large one, to the small secret.
 */
public record CastingKey(KeyswitchKey key) implements OptionalKey {
    /** The same for all parameter sets. */
    public static final Decomposition DECOMPOSITION = new Decomposition(4, 4);

    static final String TAG = "casting";

    public static long rows(Parameters p) {
        return (long) p.glwe().maskWords() * DECOMPOSITION.levels();
    }

    /** A new one, if the owner has a dedicated secret. */
    public static Optional<CastingKey> generate(OwnerSecrets owner) {
        BinarySecret dedicated = owner.dedicated();
        SecretKeys keys = owner.keys();
        if (dedicated == null || keys == null) {
            return Optional.empty();
        }
        Parameters p = keys.parameters();
        return Optional.of(new CastingKey(KeyswitchKey.generate(
                dedicated, keys.small(), DECOMPOSITION, p.modulusSwitch(), p.lweNoise(), SecretRandom.create())));
    }

    /**
     * The one in a server key.
     *
     * @throws GyreException if there is none
     */
    public static CastingKey in(ServerMaterial material) {
        return material.find(CastingKey.class)
                .orElseThrow(
                        () -> new GyreException("a ciphertext was made with a dedicated public key, but this server"
                                + " key has no casting key: use keys and data of the same owner"));
    }

    /** The keys whose bootstrap starts with this keyswitch in place of the usual one. */
    public EvaluationKeys before(EvaluationKeys usual) {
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
        return TAG;
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        SeededRowsFormat.write(key.rows(), out);
    }

    static CastingKey read(SectionReader in, Parameters p) throws IOException {
        SeededRows rows = SeededRowsFormat.read(in, "the casting key", GlweShape.lwe(p.lweDimension()), rows(p));
        return new CastingKey(new KeyswitchKey(p.glwe().maskWords(), DECOMPOSITION, p.modulusSwitch(), rows));
    }
}
