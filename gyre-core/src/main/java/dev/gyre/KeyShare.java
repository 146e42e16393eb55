package dev.gyre;

import dev.gyre.container.FileKind;
import dev.gyre.container.SecretFile;
import dev.gyre.internal.share.ShareSecret;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * One party's secret share of {@link DealtKeys}. It makes that party's part of a query's result, and does nothing else.
 * Fewer shares than the threshold tell nothing about the key.
 */
public final class KeyShare {
    private final ShareSecret secret;

    KeyShare(ShareSecret secret) {
        this.secret = secret;
    }

    /** Whose share this is, from 1 to {@link #parties}. */
    public int party() {
        return secret.party();
    }

    /** How many shares there are. */
    public int parties() {
        return secret.sharing().parties();
    }

    /** How many parties it takes to decrypt. */
    public int threshold() {
        return secret.sharing().threshold();
    }

    /**
     * Writes a new file that only its owner may read.
     *
     * @throws FileAlreadyExistsException if there is one, since a share cannot be made again
     */
    public void save(Path file) throws IOException {
        save(file, new char[0]);
    }

    /** As {@link #save(Path)}, under a passphrase. An empty one is none. */
    public void save(Path file, char[] passphrase) throws IOException {
        SecretFile.create(file, FileKind.KEY_SHARE, secret.id(), secret::write, passphrase);
    }

    /**
     * Reads what {@link #save} wrote.
     *
     * @throws GyreException if the file is of another kind, damaged, or from a newer release
     */
    public static KeyShare load(Path file) throws IOException {
        return load(file, SecretFile.NO_PASSPHRASE);
    }

    /**
     * Reads a file that may have a passphrase, which is asked for only if it has.
     *
     * @throws GyreException if the passphrase is wrong, or the file is of another kind, damaged, or from a newer release
     */
    public static KeyShare load(Path file, Supplier<char[]> passphrase) throws IOException {
        return new KeyShare(
                SecretFile.open(file, passphrase, FileKind.KEY_SHARE).readWhole(ShareSecret::read));
    }

    /** Gives the key's public id, and nothing of the secret. */
    @Override
    public String toString() {
        return "KeyShare[" + party() + " of " + secret.id() + "]";
    }
}
