package dev.gyre.tfhers.internal;

import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.kernel.Gate;
import java.io.IOException;
import java.util.List;

/** A {@code ClientKey}. Its main and dedicated secrets are kept, and the {@link UnusedParts} dropped. */
public final class ClientKeyFormat {
    private ClientKeyFormat() {}

    public static OwnerSecrets read(Decoder in) throws IOException {
        Envelope.read(in, "a client key", List.of(Envelope.CLIENT_KEY));
        return body(in, Parameters.SECURE);
    }

    static OwnerSecrets body(Decoder in, List<Parameters> known) throws IOException {
        in.version("the client key", 1);
        int version = in.version("the set of secrets", 3, 4, 5, 6, 8);
        in.version("the main secrets", 0);
        SecretKeys keys = main(in, known);
        BinarySecret dedicated = in.present("the dedicated secret") ? dedicated(in, keys.parameters()) : null;
        if (version == 8) {
            UnusedParts.skipSecrets(in);
        } else {
            // Each version added one optional part.
            in.absent(version - 2, "the client key");
        }
        Fields.tag(in);
        return OwnerSecrets.imported(keys, dedicated);
    }

    private static SecretKeys main(Decoder in, List<Parameters> known) throws IOException {
        boolean old = in.version("the main secrets", 0, 1) == 0;
        if (!old) {
            Fields.standardPattern(in);
            in.version("the main secrets", 0);
        }
        in.version("the large secret", 0);
        // All known sets have the same large secret; the small one tells them apart.
        Parameters any = known.getFirst();
        BinarySecret large =
                secret(in, Fields.array(in, "the large secret", any.glwe().maskWords()));
        Fields.parameter(in, "the polynomial size", any.glwe().polynomialSize());
        in.version("the small secret", 0);
        Parameters p = Fields.byLength(in, "the small secret", known, Parameters::lweDimension);
        BinarySecret small = secret(in, in.words("the small secret", p.lweDimension()));
        if (old) {
            in.versions("the parameters", 0, 0);
            in.variant("the parameters", 1);
        }
        parameters(in, p);
        in.absent(old ? 0 : 1, "the main secrets");
        return new SecretKeys(p, small, large);
    }

    private static void parameters(Decoder in, Parameters p) throws IOException {
        in.version("the parameters", 0);
        boolean multiBit = in.variant("the parameters", 2) == 1;
        int version = multiBit ? in.version("the parameters", 0) : in.version("the parameters", 1, 2);
        Fields.parameter(in, "the LWE dimension", p.lweDimension());
        Fields.parameter(in, "the GLWE dimension", p.glwe().k());
        Fields.parameter(in, "the polynomial size", p.glwe().polynomialSize());
        Fields.noise(in, "the LWE noise", p.lweNoise());
        Fields.noise(in, "the GLWE noise", p.glweNoise());
        Fields.decomposition(in, "the bootstrap", p.bootstrap());
        Fields.decomposition(in, "the keyswitch", p.keyswitch());
        Fields.messageAndCarry(in);
        Fields.parameter(in, "the noise limit", Gate.MAX_NOISE);
        in.u64("the failure probability");
        Fields.modulus(in);
        Fields.order(in);
        Fields.require(in, "the group size", multiBit ? Fields.grouping(in) : 1, p.groupSize());
        if (version == 2 ? Fields.switchesByDrift(in) : version == 1 && in.present("the drift parameters")) {
            in.version("the drift parameters", 0);
            Fields.skipNumbers(in, "the drift parameters", 4);
        }
    }

    private static BinarySecret dedicated(Decoder in, Parameters p) throws IOException {
        in.versions("the dedicated secret", 0, 0, 0);
        BinarySecret secret =
                secret(in, Fields.array(in, "the dedicated secret", p.glwe().maskWords()));
        if (!PublicKeyFormat.parameters(in, p)) {
            throw in.damaged("the dedicated secret has the parameters of a default public key");
        }
        in.version("the casting parameters", 0);
        Fields.decomposition(in, "the casting key", CastingKey.DECOMPOSITION);
        PublicKeyFormat.castTarget(in);
        return secret;
    }

    private static BinarySecret secret(Decoder in, long[] bits) {
        try {
            return BinarySecret.of(bits);
        } catch (IllegalArgumentException e) {
            throw in.damaged(String.valueOf(e.getMessage()));
        }
    }
}
