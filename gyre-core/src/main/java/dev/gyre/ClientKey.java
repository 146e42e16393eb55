package dev.gyre;

import dev.gyre.container.ContainerReader;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.container.SecretFile;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.SeededBlocks;
import dev.gyre.internal.forms.BlockForms;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.CastingKey;
import dev.gyre.internal.key.KeyEntry;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.linear.WideCells;
import dev.gyre.internal.wash.WashingKey;
import dev.gyre.tfhe.Parameters;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The data owner's secret. It encrypts and decrypts, and must never reach the server.
 *
 * <p>Encryption hides values at 128-bit security. Decryption does not prove that the server ran the right program, and
 * a server that is shown decrypted results, or told whether they decrypted, can recover this key.
 */
public final class ClientKey extends EncryptionKey {
    /** What a key is tuned for. Both have 128-bit security and fail at most once in 2<sup>128</sup> bootstraps. */
    public enum Profile {
        /** The most bootstraps a second, and a server key of 34 MB. */
        THROUGHPUT,
        /** The least time for a few rows on a GPU, and a server key of 124 MB. */
        LATENCY
    }

    private final OwnerSecrets secrets;
    private final Map<Set<ServerKey.Feature>, ServerKey> serverKeys = new HashMap<>();
    private final Map<KeyKind<?>, KeyEntry> entries = new HashMap<>();
    private @Nullable PublicKey publicKey;

    ClientKey(OwnerSecrets secrets) {
        this.secrets = secrets;
    }

    /** A new key, tuned for throughput. */
    public static ClientKey generate() {
        return generate(Profile.THROUGHPUT);
    }

    /** A new key, tuned as given. */
    public static ClientKey generate(Profile profile) {
        return new ClientKey(OwnerSecrets.generate(
                switch (profile) {
                    case THROUGHPUT -> Parameters.DEFAULT;
                    case LATENCY -> Parameters.MULTI_BIT;
                }));
    }

    /** The profile that this key was made with. */
    public Profile profile() {
        return id().parameters().equals(Parameters.MULTI_BIT.name()) ? Profile.LATENCY : Profile.THROUGHPUT;
    }

    /**
     * The key to give to the server, with these features and {@code SCAN}. Each part is made when it is first asked for. Any server key
     * that this key ever made works on the same ciphertexts, so a feature can be added later.
     */
    public synchronized ServerKey serverKey(ServerKey.Feature... features) {
        return serverKeys.computeIfAbsent(EnumSet.of(ServerKey.Feature.SCAN, features), this::assemble);
    }

    private ServerKey assemble(Set<ServerKey.Feature> features) {
        List<KeyKind<?>> kinds = new ArrayList<>(List.of(BootstrapKeys.KIND, WashingKey.KIND));
        features.forEach(feature -> kinds.add(feature.kind));
        if (secrets.dedicated() != null) {
            kinds.add(CastingKey.KIND);
        }
        List<KeyEntry> table = kinds.stream()
                .map(kind -> entries.computeIfAbsent(kind, _ -> KeyEntry.generate(kind, secrets)))
                .toList();
        return new ServerKey(new ServerMaterial(secrets.id(), secrets.parameters(), table));
    }

    /** The key with which others encrypt for this owner. Any that this key ever made works alike. */
    public synchronized PublicKey publicKey() {
        if (publicKey == null) {
            publicKey = new PublicKey(PublicMaterial.generate(secrets));
        }
        return publicKey;
    }

    /**
     * Decrypts a column. Booleans give 0 and 1.
     *
     * @throws GyreException if it is under another key, or a value does not fit a {@code long}
     */
    public long[] decryptLongs(Ciphertext values) {
        return ValueArrays.toLongs(decryptBigIntegers(values), "decryptBigIntegers");
    }

    /** As {@link #decryptLongs}, for values of any width. */
    public List<BigInteger> decryptBigIntegers(Ciphertext values) {
        return List.copyOf(values.column().decrypt(BlockForms.decryptor(secrets)));
    }

    /**
     * Decrypts a column of booleans.
     *
     * @throws GyreException if it is under another key, or holds integers
     */
    public boolean[] decryptBooleans(Ciphertext values) {
        if (!values.type().isBoolean()) {
            throw new GyreException(
                    ErrorCode.TYPE_MISMATCH,
                    "the ciphertext holds " + values.type() + ", not booleans: use decryptLongs");
        }
        long[] bits = decryptLongs(values);
        boolean[] booleans = new boolean[bits.length];
        for (int row = 0; row < bits.length; row++) {
            booleans[row] = bits[row] != 0;
        }
        return booleans;
    }

    /**
     * Encrypts rows of features for a {@link LinearModel}.
     *
     * @throws GyreException if there are none, the rows differ in length, or a value is outside the type's range
     */
    public WideMatrix encrypt(WideType type, long[][] rows) {
        return new WideMatrix(WideCells.encrypt(secrets, type, rows));
    }

    /**
     * Decrypts rows of scores or features.
     *
     * @throws GyreException if they are under another key
     */
    public long[][] decryptLongs(WideMatrix rows) {
        return rows.cells().decrypt(BlockForms.decryptor(secrets));
    }

    /**
     * Writes a new file that only its owner may read.
     *
     * @throws FileAlreadyExistsException if there is one, since all data under an overwritten key would be lost
     */
    public void save(Path file) throws IOException {
        save(file, new char[0]);
    }

    /** As {@link #save(Path)}, under a passphrase. An empty one is none. */
    public void save(Path file, char[] passphrase) throws IOException {
        SecretFile.create(file, FileKind.CLIENT_KEY, secrets.id(), secrets::write, passphrase);
    }

    /** Writes the secret to a stream, and leaves it open. */
    public void save(OutputStream out) throws IOException {
        ContainerWriter.write(out, FileKind.CLIENT_KEY, secrets.id(), secrets::write);
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static ClientKey load(Path file) throws IOException {
        return load(file, SecretFile.NO_PASSPHRASE);
    }

    /**
     * Reads a file that may have a passphrase, which is asked for only if it has.
     *
     * @throws GyreException if the passphrase is wrong, or the file is of another kind, damaged, or from a newer release
     */
    public static ClientKey load(Path file, Supplier<char[]> passphrase) throws IOException {
        return new ClientKey(
                SecretFile.open(file, passphrase, FileKind.CLIENT_KEY).readWhole(OwnerSecrets::read));
    }

    /** Reads one key from a stream, and leaves the stream open just behind it. */
    public static ClientKey load(InputStream in) throws IOException {
        return new ClientKey(
                ContainerReader.of("the stream", in, FileKind.CLIENT_KEY).readWhole(OwnerSecrets::read));
    }

    @Override
    KeyId id() {
        return secrets.id();
    }

    @Override
    BlockData encryptDigits(byte[] digits) {
        return SeededBlocks.encrypt(secrets, digits);
    }

    OwnerSecrets secrets() {
        return secrets;
    }

    /** Gives the key's public id, and nothing of the secret. */
    @Override
    public String toString() {
        return "ClientKey[" + secrets.id() + "]";
    }
}
