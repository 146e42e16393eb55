package dev.gyre.internal.key;

import dev.gyre.GyreException;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.pack.Pack;
import dev.gyre.tfhe.pack.PackingKey;
import dev.gyre.tfhe.pack.PackingSecret;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a server key that packs results.
 *
 * @param key absent for a simulated key
 */
public record CompressionKey(@Nullable PackingKey key) implements OptionalKey {
    static final String TAG = "compression";

    /** It never changes: stored results depend on it. */
    private static final String SECRET_LABEL = "gyre packing secret 1";

    /** Derived from the client key, so that any client key can ask for compression later, and its file stays as it is. */
    public static PackingSecret secret(OwnerSecrets owner) {
        return PackingSecret.generate(SecretRandom.fromSeed(owner.derive(SECRET_LABEL)));
    }

    public static CompressionKey generate(OwnerSecrets owner) {
        SecretKeys keys = owner.keys();
        return new CompressionKey(keys == null ? null : secret(owner).packingKey(keys, SecretRandom.create()));
    }

    /**
     * The one in a server key.
     *
     * @throws GyreException if there is none, saying how to make it
     */
    public static CompressionKey in(ServerMaterial material) {
        return material.find(CompressionKey.class)
                .orElseThrow(() -> new GyreException("this server key cannot compress results: its owner can make"
                        + " one that does with 'gyre keygen --from client.key --out DIR', or"
                        + " client.serverKey(ServerKey.Feature.COMPRESSION)"));
    }

    @Override
    public String tag() {
        return TAG;
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        SeededRowsFormat.write(Objects.requireNonNull(key).rows(), out);
    }

    static CompressionKey read(SectionReader in) throws IOException {
        return new CompressionKey(
                new PackingKey(SeededRowsFormat.read(in, "the packing key", Pack.SHAPE, PackingKey.ROWS)));
    }
}
