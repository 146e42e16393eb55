package dev.gyre.internal.data;

import dev.gyre.container.KeyId;

/**
 * The step of decryption that needs a secret. It takes the masks off ciphertexts and leaves their phases, each a
 * plaintext plus noise, which {@link BlockData#decode} then rounds. A phase is linear in the secret, so the holders of
 * shares of a key can implement this as well as the holder of a whole one.
 */
public interface Decryptor {
    /** Refuses {@code what} unless it is under the key that this decrypts for. */
    void requireOwns(KeyId key, String what);

    /** For each ciphertext of the run, the top 64 bits of its phase. */
    long[] phases(BlockData run);
}
