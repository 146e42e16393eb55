package dev.gyre.internal.io;

import dev.gyre.GyreException;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * Says whose key something belongs to. It is public, and tells nothing of the secret.
 *
 * @param parameters the name of the key's parameter set
 */
public record KeyId(long high, long low, String parameters) {
    private static final SecureRandom RANDOM = new SecureRandom();

    public static KeyId random(String parameters) {
        return new KeyId(RANDOM.nextLong(), RANDOM.nextLong(), parameters);
    }

    /** Refuses {@code what}, which is under this key, unless that is {@code expected}, the key of {@code user}. */
    public void require(KeyId expected, String what, String user) {
        if (!equals(expected)) {
            throw new GyreException("%s is under key %s, but %s has key %s: use keys and data of the same owner"
                    .formatted(what, this, user, expected));
        }
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
