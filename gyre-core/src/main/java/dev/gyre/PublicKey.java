package dev.gyre;

import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.key.PublicMaterial;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Lets anyone encrypt values that only one owner can decrypt. It is immutable, takes 16 KB, and may be published.
 *
 * <p>Its ciphertexts take 16 bytes for each 2 bits of a value, and at least 16 KB for each call. Nothing proves who made
 * one, or that it holds a value of its type: contributors are trusted to encrypt well-formed values.
 */
public final class PublicKey extends EncryptionKey {
    private final PublicMaterial material;

    PublicKey(PublicMaterial material) {
        this.material = material;
    }

    /** Writes a file, whole or not at all, in place of any that is there. */
    public void save(Path file) throws IOException {
        AtomicFile.replace(file, this::save);
    }

    /** Writes to a stream, and leaves it open. */
    public void save(OutputStream out) throws IOException {
        ContainerWriter.write(out, FileKind.PUBLIC_KEY, id(), material::write);
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static PublicKey load(Path file) throws IOException {
        return new PublicKey(ContainerReader.open(file, FileKind.PUBLIC_KEY).readWhole(PublicMaterial::read));
    }

    /** Reads one key from a stream, and leaves the stream open just behind it. */
    public static PublicKey load(InputStream in) throws IOException {
        return new PublicKey(
                ContainerReader.of("the stream", in, FileKind.PUBLIC_KEY).readWhole(PublicMaterial::read));
    }

    @Override
    KeyId id() {
        return material.id();
    }

    @Override
    BlockData encryptDigits(byte[] digits) {
        return PublicBlocks.encrypt(material, digits);
    }

    @Override
    public String toString() {
        return "PublicKey[" + id() + "]";
    }
}
