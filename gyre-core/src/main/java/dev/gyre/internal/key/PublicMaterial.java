package dev.gyre.internal.key;

import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TUniform;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The inside of a public key. Unless it is dedicated it belongs to the large secret, so its blocks need no conversion on the server.
 *
 * @param stored absent if it came from TFHE-rs, and for a simulated key
 * @param expanded absent for a simulated key
 * @param dedicated whether it has a secret of its own, as only one from TFHE-rs can
 */
public record PublicMaterial(
        KeyId id, @Nullable SeededRows stored, @Nullable CompactPublicKey expanded, boolean dedicated) {
    public static PublicMaterial generate(OwnerSecrets owner) {
        if (owner.isSimulated()) {
            return new PublicMaterial(owner.id(), null, null, false);
        }
        SecretKeys keys = owner.keys();
        TUniform noise = keys.parameters().glweNoise();
        return of(owner.id(), CompactPublicKey.generate(keys.large(), noise, SecretRandom.create()), noise);
    }

    private static PublicMaterial of(KeyId id, SeededRows stored, TUniform noise) {
        return new PublicMaterial(id, stored, CompactPublicKey.expand(stored, noise), false);
    }

    /** A seed and a body. Under an imported key, which may have no seed: whether it is dedicated, and both polynomials. */
    public void write(SectionWriter out) throws IOException {
        if (id.imported() && expanded != null) {
            out.writeBoolean(dedicated);
            out.writeWords(expanded.words());
        } else if (stored != null) {
            out.writeBytes(stored.seed().encoded());
            out.writeRaw(stored.bodies());
        } else {
            throw new IllegalStateException("a simulated key cannot be saved");
        }
    }

    public static PublicMaterial read(SectionReader in) throws IOException {
        Parameters parameters = KnownParameters.of(in.key(), in.fileName());
        GlweShape shape = new GlweShape(1, parameters.glwe().maskWords());
        if (in.key().imported()) {
            boolean dedicated = in.readBoolean("whether the public key is dedicated");
            long[] words = in.readWords("the public key", shape.words());
            return new PublicMaterial(in.key(), null, new CompactPublicKey(words, parameters.glweNoise()), dedicated);
        }
        MaskSeed seed = in.readSeed("the public key");
        long[] body = in.readWords("the public key", shape.polynomialSize());
        return of(in.key(), new SeededRows(shape, seed, body), parameters.glweNoise());
    }
}
