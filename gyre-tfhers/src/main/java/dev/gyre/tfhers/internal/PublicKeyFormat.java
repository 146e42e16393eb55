package dev.gyre.tfhers.internal;

import dev.gyre.ErrorCode;
import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;
import java.util.List;

/** A {@code CompactPublicKey}, plain or compressed, and the fields that lists and other keys share with it. */
public final class PublicKeyFormat {
    /** A dedicated key has a secret of its own, and what it encrypts must be cast to the large secret. */
    record Content(CompactPublicKey key, boolean dedicated) {}

    private PublicKeyFormat() {}

    /** Reads a public key, and takes it to be of the same owner as the server key. */
    public static PublicMaterial read(Decoder in, ServerMaterial server) throws IOException {
        Envelope kind =
                Envelope.read(in, "a compact public key", List.of(Envelope.PUBLIC_KEY, Envelope.COMPRESSED_PUBLIC_KEY));
        Content content = body(in, kind, Parameters.DEFAULT);
        if (content.dedicated) {
            requireCasting(in, "is a dedicated public key", server);
        }
        return new PublicMaterial(server.id(), null, content.key, content.dedicated);
    }

    static Content body(Decoder in, Envelope kind, Parameters p) throws IOException {
        String field = "the public key";
        int dimension = p.glwe().maskWords();
        in.versions(field, 1, 0, 0, 1, 0, 0);
        CompactPublicKey key;
        if (kind == Envelope.PUBLIC_KEY) {
            key = new CompactPublicKey(Fields.array(in, field, 2L * dimension), p.glweNoise());
            Fields.parameter(in, "the polynomial size", dimension);
        } else {
            long[] bodies = Fields.array(in, field, dimension);
            Fields.parameter(in, "the GLWE size", 2);
            SeededRows row = new SeededRows(new GlweShape(1, dimension), Fields.seed(in), bodies);
            key = CompactPublicKey.expand(row, p.glweNoise());
        }
        Fields.modulus(in);
        boolean dedicated = parameters(in, p);
        Fields.tag(in);
        return new Content(key, dedicated);
    }

    /** Checks a public key's parameters, and returns whether it is dedicated. */
    static boolean parameters(Decoder in, Parameters p) throws IOException {
        in.version("the public key's parameters", 1);
        Fields.parameter(in, "the public key's dimension", p.glwe().maskWords());
        Fields.noise(in, "the public key's noise", p.glweNoise());
        Fields.messageAndCarry(in);
        Fields.modulus(in);
        boolean dedicated = needsCasting(in);
        Fields.choice(in, "the proof scheme");
        return dedicated;
    }

    static boolean needsCasting(Decoder in) throws IOException {
        int version = in.version("the kind of expansion", 0, 1);
        if (in.variant("the kind of expansion", 2) == 0) {
            return true;
        }
        if (version == 0) {
            Fields.order(in);
        } else {
            Fields.pattern(in);
        }
        return false;
    }

    static void castTarget(Decoder in) throws IOException {
        if (Fields.choice(in, "the target of casting") != 1) {
            throw Fields.unknownParameters(in, "the casting key does not lead to the small secret");
        }
    }

    static void requireCasting(Decoder in, String predicate, ServerMaterial server) {
        if (!server.has(CastingKey.KIND)) {
            throw in.refusal(
                    ErrorCode.MISSING_KEY,
                    predicate + ", but the server key has no casting key: make both from the same client key");
        }
    }
}
