package dev.gyre;

import dev.gyre.internal.io.AtomicFile;
import dev.gyre.internal.io.ContainerReader;
import dev.gyre.internal.io.ContainerWriter;
import dev.gyre.internal.io.FileKind;
import dev.gyre.internal.key.CompressionKey;
import dev.gyre.internal.key.DecompressionKey;
import dev.gyre.internal.key.OptionalKey;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.key.SquashingKey;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.function.Function;

/** What an {@link Engine} needs to compute on one owner's ciphertexts. It cannot decrypt them, and may be public. */
public final class ServerKey {
    /** What a server key can do beyond running programs, if {@link ClientKey#serverKey} was asked for it. */
    public enum Feature {
        /** Makes results about 2,000 times smaller. It adds 13 MB to the key. */
        COMPRESSION(CompressionKey.class, CompressionKey::generate),
        /** Takes compressed values as inputs. It adds 34 MB to the key, or 134 MB to one tuned for latency. */
        DECOMPRESSION(DecompressionKey.class, DecompressionKey::generate),
        /** Allows {@link Engine#squash}. It adds 271 MB to the key. */
        SQUASHING(SquashingKey.class, SquashingKey::generate);

        private final Class<? extends OptionalKey> kind;

        @SuppressWarnings("ImmutableEnumChecker") // Each is a static method.
        private final Function<OwnerSecrets, OptionalKey> generator;

        Feature(Class<? extends OptionalKey> kind, Function<OwnerSecrets, OptionalKey> generator) {
            this.kind = kind;
            this.generator = generator;
        }

        OptionalKey generate(OwnerSecrets owner) {
            return generator.apply(owner);
        }
    }

    private final ServerMaterial material;

    ServerKey(ServerMaterial material) {
        this.material = material;
    }

    /** Whether this key was made with the feature. */
    public boolean has(Feature feature) {
        return material.find(feature.kind).isPresent();
    }

    /** Writes a file, whole or not at all, in place of any that is there. */
    public void save(Path file) throws IOException {
        AtomicFile.replace(file, this::save);
    }

    /** Writes to a stream, and leaves it open. */
    public void save(OutputStream out) throws IOException {
        ContainerWriter.write(out, FileKind.SERVER_KEY, material.id(), material::write);
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static ServerKey load(Path file) throws IOException {
        return new ServerKey(ContainerReader.open(file, FileKind.SERVER_KEY).readWhole(ServerMaterial::read));
    }

    /** Reads one key from a stream, and leaves the stream open just behind it. */
    public static ServerKey load(InputStream in) throws IOException {
        return new ServerKey(
                ContainerReader.of("the stream", in, FileKind.SERVER_KEY).readWhole(ServerMaterial::read));
    }

    ServerMaterial material() {
        return material;
    }

    @Override
    public String toString() {
        return "ServerKey[" + material.id() + "]";
    }
}
