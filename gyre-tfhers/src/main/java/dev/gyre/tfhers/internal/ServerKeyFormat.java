package dev.gyre.tfhers.internal;

import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.kernel.Gate;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A {@code CompressedServerKey}. Its keyswitch, bootstrap and casting keys stay as they are: bodies, and a seed that
 * names TFHE-rs's generator. The {@link UnusedParts} are passed over.
 */
public final class ServerKeyFormat {
    private static final String BOOTSTRAP = "the bootstrap key";

    /** The version of the set of keys that TFHE-rs 1.0 writes. 1.1 and 1.2 write 3, 1.3 writes 4, 1.4 and 1.5 write 5, and later ones 7. */
    private static final int OLDEST = 2;

    private ServerKeyFormat() {}

    public static ServerMaterial read(Decoder in) throws IOException {
        Envelope.read(in, "a compressed server key", List.of(Envelope.SERVER_KEY));
        return body(in, Parameters.SECURE);
    }

    static ServerMaterial body(Decoder in, List<Parameters> known) throws IOException {
        in.version("the server key", 2);
        int version = in.version("the set of keys", OLDEST, 3, 4, 5, 7);
        in.version("the main keys", 2);
        EvaluationKeys keys = main(in, known);
        Optional<KeyswitchKey> casting =
                in.present("the casting key") ? Optional.of(casting(in, keys.parameters(), version)) : Optional.empty();
        if (version == 7) {
            UnusedParts.skipKeys(in);
        } else {
            // Each version added one optional part.
            in.absent(version, "the server key");
        }
        Fields.tag(in);
        return ServerMaterial.imported(keys, casting);
    }

    private static EvaluationKeys main(Decoder in, List<Parameters> known) throws IOException {
        boolean old = in.version("the main keys", 2, 3) == 2;
        if (!old) {
            Fields.standardPattern(in);
            in.version("the main keys", 0);
        }
        String field = "the keyswitch key";
        in.version(field, 2);
        Parameters p = Fields.byLength(in, field, known, EvaluationKeys::keyswitchBodyWords);
        long[] bodies = in.words(field, (int) EvaluationKeys.keyswitchBodyWords(p));
        KeyswitchKey keyswitch = keyswitch(in, field, bodies, p, p.keyswitch());
        BootstrapKey bootstrap = bootstrap(in, p);
        if (!old) {
            Fields.order(in);
        }
        Fields.messageAndCarry(in);
        Fields.number(in, "the degree limit");
        Fields.parameter(in, "the noise limit", Gate.MAX_NOISE);
        if (old) {
            Fields.modulus(in);
            Fields.order(in);
        }
        return new EvaluationKeys(p, keyswitch, bootstrap);
    }

    /** What follows the bodies of a keyswitch key to the small secret. */
    private static KeyswitchKey keyswitch(Decoder in, String field, long[] bodies, Parameters p, Decomposition digits)
            throws IOException {
        Fields.decomposition(in, field, digits);
        Fields.parameter(in, "the row size of " + field, p.lweDimension() + 1L);
        SeededRows rows = new SeededRows(GlweShape.lwe(p.lweDimension()), Fields.seed(in), bodies);
        Fields.modulus(in);
        return new KeyswitchKey(p.glwe().maskWords(), digits, p.modulusSwitch(), rows);
    }

    private static BootstrapKey bootstrap(Decoder in, Parameters p) throws IOException {
        boolean old = in.version(BOOTSTRAP, 2, 3) == 2;
        boolean multiBit = in.variant(BOOTSTRAP, old ? 1 : 2) == 1;
        in.versions(BOOTSTRAP, 1, 1);
        long[] bodies = Fields.array(in, BOOTSTRAP, EvaluationKeys.bootstrapBodyWords(p));
        Fields.parameter(in, "the GLWE size", p.glwe().k() + 1L);
        Fields.parameter(in, "the polynomial size", p.glwe().polynomialSize());
        Fields.decomposition(in, BOOTSTRAP, p.bootstrap());
        MaskSeed seed = Fields.seed(in);
        Fields.modulus(in);
        Fields.require(in, "the group size", multiBit ? Fields.grouping(in) : 1, p.groupSize());
        if (old ? in.present("the drift key") : !multiBit && Fields.switchesByDrift(in)) {
            UnusedParts.skipDrift(in, "the drift key");
        }
        return new BootstrapKey(p.lweDimension(), p.bootstrap(), p.groupSize(), new SeededRows(p.glwe(), seed, bodies));
    }

    private static KeyswitchKey casting(Decoder in, Parameters p, int version) throws IOException {
        String field = "the casting key";
        in.versions(field, 2, 2, 2);
        long[] bodies = Fields.array(in, field, CastingKey.rowCount(p));
        KeyswitchKey key = keyswitch(in, field, bodies, p, CastingKey.DECOMPOSITION);
        Fields.require(in, "the shift of the casting key", in.u8(field), 0);
        PublicKeyFormat.castTarget(in);
        if (version >= 5) {
            in.version(field, 0);
            in.variant(field, 1);
        }
        return key;
    }
}
