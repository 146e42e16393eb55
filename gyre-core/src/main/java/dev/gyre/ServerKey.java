package dev.gyre;

import dev.gyre.container.AtomicFile;
import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.CompressionKey;
import dev.gyre.internal.key.DecompressionKey;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.ServerKeyFile;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.scan.ScanningKey;
import dev.gyre.internal.share.SigningKey;
import dev.gyre.internal.squash.SquashingKey;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What an {@link Engine} needs to compute on one owner's ciphertexts. It cannot decrypt them, and may be public, unless it
 * is one of {@link DealtKeys}.
 */
public final class ServerKey {
    /** What a server key can do beyond running programs, if {@link ClientKey#serverKey} was asked for it. */
    public enum Feature {
        /** Makes results about 2,000 times smaller. It adds 13 MB to the key. */
        COMPRESSION(CompressionKey.KIND),
        /** Takes compressed values as inputs. It adds 34 MB to the key, or 134 MB to one tuned for latency. */
        DECOMPRESSION(DecompressionKey.KIND),
        /** Allows {@link Engine#squash}. It adds 271 MB to the key. */
        SQUASHING(SquashingKey.KIND),
        /** Runs SQL by scans. It takes 3 MB, and every new server key has it, whether asked for or not. */
        SCAN(ScanningKey.KIND);

        @SuppressWarnings("ImmutableEnumChecker") // Each is an enum constant with no state.
        final KeyKind<?> kind;

        Feature(KeyKind<?> kind) {
            this.kind = kind;
        }
    }

    /** The kinds that a file of version 1 may hold. It has no lengths, so a reader must know them all. */
    private static final List<KeyKind<?>> OPTIONAL_KINDS = Stream.<KeyKind<?>>concat(
                    Arrays.stream(Feature.values()).map(feature -> feature.kind), Stream.of(CastingKey.KIND))
            .toList();

    private final ServerMaterial material;

    ServerKey(ServerMaterial material) {
        this.material = material;
    }

    /** Whether this key was made with the feature. */
    public boolean has(Feature feature) {
        return material.has(feature.kind);
    }

    /** Writes a file, whole or not at all, in place of any that is there. If the key signs results, only its owner may read the file. */
    public void save(Path file) throws IOException {
        if (material.has(SigningKey.KIND)) {
            AtomicFile.replaceSecret(file, this::save);
        } else {
            AtomicFile.replace(file, this::save);
        }
    }

    /** Writes to a stream, and leaves it open. */
    public void save(OutputStream out) throws IOException {
        ServerKeyFile.write(material, out);
    }

    /**
     * Checks a file that {@link #save} wrote. Each part of the key is read into memory when it is first used, so the file
     * stays open: it may be deleted or replaced, but not written over in place.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static ServerKey load(Path file) throws IOException {
        return new ServerKey(ServerKeyFile.open(file, OPTIONAL_KINDS));
    }

    /** Reads one key from a stream, and leaves the stream open just behind it. */
    public static ServerKey load(InputStream in) throws IOException {
        return new ServerKey(ServerKeyFile.read(in, OPTIONAL_KINDS));
    }

    ServerMaterial material() {
        return material;
    }

    @Override
    public String toString() {
        return "ServerKey[" + material.id() + "]";
    }
}
