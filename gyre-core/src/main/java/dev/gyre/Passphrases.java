package dev.gyre;

import dev.gyre.container.SecretFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The passphrase on the file of a {@link ClientKey} or of a {@link KeyShare}. Their {@code save} and {@code load} take one. */
public final class Passphrases {
    private Passphrases() {}

    /**
     * Sets, changes or removes a file's passphrase. The file is replaced whole or not at all. The key in it stays the
     * same, so a copy of the old file still opens all its data.
     *
     * @param old asked for only if the file has a passphrase
     * @param next asked for once the file is open; empty for none
     * @throws GyreException if the old passphrase is wrong, or the file holds no secret key
     */
    public static void change(Path file, Supplier<char[]> old, Supplier<char[]> next) throws IOException {
        SecretFile.changePassphrase(file, old, next);
    }
}
