package dev.gyre;

import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.container.SecretFile;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ValueDigits;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** A key that encrypts for one owner: their {@link ClientKey}, or its {@link PublicKey}. The two's ciphertexts mix freely. */
public abstract sealed class EncryptionKey permits ClientKey, PublicKey {
    EncryptionKey() {}

    /**
     * Reads a client key or a public key, whichever the file holds.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static EncryptionKey load(Path file) throws IOException {
        return load(file, SecretFile.NO_PASSPHRASE);
    }

    /**
     * Reads a file that may have a passphrase, which is asked for only if it has.
     *
     * @throws GyreException if the passphrase is wrong, or the file is of another kind, damaged, or from a newer release
     */
    public static EncryptionKey load(Path file, Supplier<char[]> passphrase) throws IOException {
        ContainerReader container = SecretFile.open(file, passphrase, FileKind.CLIENT_KEY, FileKind.PUBLIC_KEY);
        return container.header().kind() == FileKind.CLIENT_KEY
                ? new ClientKey(container.readWhole(OwnerSecrets::read))
                : new PublicKey(container.readWhole(PublicMaterial::read));
    }

    /**
     * Encrypts a column. A {@code long} always means its signed value.
     *
     * @throws GyreException if a value does not fit the type
     */
    public final Ciphertext encrypt(IntType type, long... values) {
        return column(type, values.length, row -> BigInteger.valueOf(values[row]));
    }

    /** As {@link #encrypt(IntType, long...)}, for values of any width. */
    public final Ciphertext encrypt(IntType type, List<BigInteger> values) {
        List<BigInteger> copy = List.copyOf(values);
        return column(type, copy.size(), copy::get);
    }

    /** As {@link #encrypt(IntType, long...)}, for values of any width. */
    public final Ciphertext encrypt(IntType type, BigInteger first, BigInteger... more) {
        return column(type, more.length + 1, row -> row == 0 ? first : more[row - 1]);
    }

    /** Encrypts a column of booleans, for a {@link Tracer#boolInput}. */
    public final Ciphertext encryptBooleans(boolean... values) {
        return encrypt(IntType.BOOLEAN, ValueArrays.fromBooleans(values));
    }

    /** Whether the two keys encrypt for the same owner, as a client key and its public key do. */
    public final boolean hasSameOwnerAs(EncryptionKey other) {
        return id().matches(other.id());
    }

    private Ciphertext column(IntType type, int rows, IntFunction<BigInteger> values) {
        return new Ciphertext(new BlockColumn(type, id(), ValueDigits.encode(type, rows, values, this::encryptDigits)));
    }

    abstract KeyId id();

    abstract BlockData encryptDigits(byte[] digits);
}
