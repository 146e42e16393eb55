package dev.gyre.internal.key;

import dev.gyre.GyreException;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.pack.Pack;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a server key that bootstraps packed values back into blocks.
 *
 * @param key absent for a simulated key
 */
public record DecompressionKey(@Nullable BootstrapKey key) implements OptionalKey {
    static final String TAG = "decompression";

    public static DecompressionKey generate(OwnerSecrets owner) {
        SecretKeys keys = owner.keys();
        return new DecompressionKey(
                keys == null ? null : CompressionKey.secret(owner).decompressionKey(keys, SecretRandom.create()));
    }

    /**
     * The one in a server key, which is needed for {@code what}.
     *
     * @throws GyreException if there is none, saying how to make it
     */
    public static DecompressionKey in(ServerMaterial material, String what) {
        return material.find(DecompressionKey.class)
                .orElseThrow(() -> new GyreException(what + " is compressed, and this server key cannot decompress:"
                        + " make one that can with client.serverKey(ServerKey.Feature.DECOMPRESSION)"));
    }

    @Override
    public String tag() {
        return TAG;
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        SeededRowsFormat.write(Objects.requireNonNull(key).rows(), out);
    }

    static DecompressionKey read(SectionReader in, Parameters p) throws IOException {
        int n = Pack.SHAPE.maskWords();
        long count = BootstrapKey.rowCount(n, p.glwe(), p.bootstrap(), p.groupSize());
        SeededRows rows = SeededRowsFormat.read(in, "the decompression key", p.glwe(), count);
        return new DecompressionKey(new BootstrapKey(n, p.bootstrap(), p.groupSize(), rows));
    }
}
