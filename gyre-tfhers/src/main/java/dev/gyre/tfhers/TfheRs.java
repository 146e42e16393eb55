package dev.gyre.tfhers;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.PublicKey;
import dev.gyre.ServerKey;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.KeyId;
import dev.gyre.internal.Access;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.tfhers.internal.ClientKeyFormat;
import dev.gyre.tfhers.internal.Decoder;
import dev.gyre.tfhers.internal.ListFile;
import dev.gyre.tfhers.internal.PublicKeyFormat;
import dev.gyre.tfhers.internal.ServerKeyFormat;
import dev.gyre.tfhers.internal.ValueFile;
import dev.gyre.tfhers.internal.ValueWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads what TFHE-rs 1.0 to 1.7 writes with {@code safe_serialize}, and writes values that it decrypts. What is read is
 * an ordinary key or ciphertext of Gyre's.
 *
 * <p>These files name no key, so the caller says which server key a value goes with, and nothing can check that. From
 * then on, a mix of two owners is refused wherever it can be known. Nor do they have checksums or proofs: a reader
 * checks a file's structure, but not what its ciphertexts hold.
 *
 * <p>A reader throws {@link GyreException} for a file that is damaged, of another kind, or not supported. A file must
 * hold one object and nothing more. A stream is left open just behind the object; buffer it, since fields are read one
 * by one.
 */
public final class TfheRs {
    private TfheRs() {}

    /** Reads a {@code CompressedServerKey}. */
    public static ServerKey readServerKey(Path file) throws IOException {
        return Access.serverKey(Decoder.readFile(file, ServerKeyFormat::read));
    }

    /** As {@link #readServerKey(Path)}, from a stream. */
    public static ServerKey readServerKey(InputStream in) throws IOException {
        return Access.serverKey(ServerKeyFormat.read(Decoder.of(in)));
    }

    /** Reads a {@code ClientKey}, which is secret and has no place on a server. */
    public static ClientKey readClientKey(Path file) throws IOException {
        return Access.clientKey(Decoder.readFile(file, ClientKeyFormat::read));
    }

    /** As {@link #readClientKey(Path)}, from a stream. */
    public static ClientKey readClientKey(InputStream in) throws IOException {
        return Access.clientKey(ClientKeyFormat.read(Decoder.of(in)));
    }

    /** Reads a {@code CompactPublicKey}, plain or compressed, of the owner of {@code key}. */
    public static PublicKey readPublicKey(Path file, ServerKey key) throws IOException {
        ServerMaterial server = imported(key);
        return Access.publicKey(Decoder.readFile(file, in -> PublicKeyFormat.read(in, server)));
    }

    /** As {@link #readPublicKey(Path, ServerKey)}, from a stream. */
    public static PublicKey readPublicKey(InputStream in, ServerKey key) throws IOException {
        return Access.publicKey(PublicKeyFormat.read(Decoder.of(in), imported(key)));
    }

    /**
     * Reads an {@code FheBool}, {@code FheUintN} or {@code FheIntN}, plain or compressed, as a column of one row.
     *
     * @param type what the file must hold: {@link IntType#BOOLEAN} for an {@code FheBool}
     */
    public static Ciphertext readCiphertext(Path file, IntType type, ServerKey key) throws IOException {
        KeyId id = imported(key).id();
        return Access.ciphertext(Decoder.readFile(file, in -> ValueFile.read(in, type, id)));
    }

    /** As {@link #readCiphertext(Path, IntType, ServerKey)}, from a stream. */
    public static Ciphertext readCiphertext(InputStream in, IntType type, ServerKey key) throws IOException {
        return Access.ciphertext(
                ValueFile.read(Decoder.of(in), type, imported(key).id()));
    }

    /**
     * Reads a {@code CompactCiphertextList} of at most 65,536 values, each as a column of one row with the type that the
     * sender gave it. If the list is packed or from a dedicated public key, a run that takes such a value first spends a
     * bootstrap on each of its blocks, which costs and progress do not count.
     */
    public static List<Ciphertext> readList(Path file, ServerKey key) throws IOException {
        ServerMaterial server = imported(key);
        return ciphertexts(Decoder.readFile(file, in -> ListFile.read(in, server)));
    }

    /** As {@link #readList(Path, ServerKey)}, from a stream. */
    public static List<Ciphertext> readList(InputStream in, ServerKey key) throws IOException {
        return ciphertexts(ListFile.read(Decoder.of(in), imported(key)));
    }

    /**
     * Writes a column of one row as an {@code FheBool}, {@code FheUintN} or {@code FheIntN}: whole or not at all, in
     * place of any file that is there.
     *
     * @throws GyreException if it has another number of rows or an odd width, is not under an imported key, or is in a
     *     form that only a device can expand
     */
    public static void write(Ciphertext value, Path file) throws IOException {
        byte[] bytes = ValueWriter.encode(Access.column(value));
        AtomicFile.replace(file, out -> out.write(bytes));
    }

    /** As {@link #write(Ciphertext, Path)}, and leaves the stream open. */
    public static void write(Ciphertext value, OutputStream out) throws IOException {
        out.write(ValueWriter.encode(Access.column(value)));
        out.flush();
    }

    private static ServerMaterial imported(ServerKey key) {
        ServerMaterial material = Access.material(key);
        if (!material.id().imported()) {
            throw new GyreException(
                    ErrorCode.WRONG_KEY,
                    "key " + material.id() + " was made by Gyre, so no TFHE-rs file is under it:"
                            + " give the key from TfheRs.readServerKey");
        }
        return material;
    }

    private static List<Ciphertext> ciphertexts(List<BlockColumn> values) {
        return values.stream().map(Access::ciphertext).toList();
    }
}
