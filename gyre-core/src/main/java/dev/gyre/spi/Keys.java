package dev.gyre.spi;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.Engine;
import dev.gyre.PublicKey;
import dev.gyre.ServerKey;
import dev.gyre.container.KeyId;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.OwnerSecrets;

/** Keys, for the modules above. */
public final class Keys {
    private Keys() {}

    /** A key under which nothing is encrypted, and whose engines run the simulated kernels. */
    public static ClientKey simulated() {
        return Access.clientKey(OwnerSecrets.simulated());
    }

    public static KeyId id(EncryptionKey key) {
        return switch (key) {
            case ClientKey client -> Access.secrets(client).id();
            case PublicKey open -> Access.material(open).id();
        };
    }

    public static KeyId id(ServerKey key) {
        return Access.material(key).id();
    }

    public static KeyId id(Engine engine) {
        return Access.scheduler(engine).key().id();
    }

    /** 32 secret bytes for another purpose, always the same for one key and label. */
    public static byte[] derive(ClientKey key, String label) {
        return Access.secrets(key).derive(label);
    }

    /** Whether the key was made after release 0.1, so that it never wrote a table of format 1. */
    public static boolean isNewerThanFormatOne(ClientKey key) {
        return Access.secrets(key).isNewerThanFormatOne();
    }
}
