package dev.gyre.internal.key;

import dev.gyre.internal.io.KeyId;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TUniform;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The inside of a public key. It belongs to the large secret, so its blocks need no conversion on the server.
 *
 * @param stored absent for a simulated key, as is {@code expanded}
 */
public record PublicMaterial(
        KeyId id, @Nullable SeededRows stored, @Nullable CompactPublicKey expanded) {
    public static PublicMaterial generate(OwnerSecrets owner) {
        SecretKeys keys = owner.keys();
        if (keys == null) {
            return new PublicMaterial(owner.id(), null, null);
        }
        TUniform noise = keys.parameters().glweNoise();
        return of(owner.id(), CompactPublicKey.generate(keys.large(), noise, SecretRandom.create()), noise);
    }

    private static PublicMaterial of(KeyId id, SeededRows stored, TUniform noise) {
        return new PublicMaterial(id, stored, CompactPublicKey.expand(stored, noise));
    }

    public void write(SectionWriter out) throws IOException {
        if (stored == null) {
            throw new IllegalStateException("a simulated key cannot be saved");
        }
        SeededRowsFormat.write(stored, out);
    }

    public static PublicMaterial read(SectionReader in) throws IOException {
        Parameters parameters = KnownParameters.of(in);
        GlweShape shape = new GlweShape(1, parameters.glwe().maskWords());
        return of(in.key(), SeededRowsFormat.read(in, "the public key", shape, 1), parameters.glweNoise());
    }
}
