package dev.gyre.container;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.tfhe.KeyswitchKey;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Says whose key something belongs to. It is public, and tells nothing of the secret.
 *
 * <p>Gyre's own keys have a random id, which must be equal. TFHE-rs's files name no key, so an imported id holds what
 * is known: {@code high} is a fingerprint of the client key and {@code low} one of the server key, each zero if unknown.
 * Two such ids match unless they differ in a half that both know. Compare ids with {@link #require}.
 *
 * @param parameters the name of the key's parameter set
 * @param witness with an imported server key's fingerprint: what lets a client key tell whether that key is its own
 */
public record KeyId(
        long high,
        long low,
        String parameters,
        boolean imported,
        @Nullable KeyWitness witness) {
    private static final SecureRandom RANDOM = new SecureRandom();

    public KeyId(long high, long low, String parameters) {
        this(high, low, parameters, false, null);
    }

    public static KeyId random(String parameters) {
        return new KeyId(RANDOM.nextLong(), RANDOM.nextLong(), parameters);
    }

    /** The id of an imported client key, from a hash of its secret. */
    public static KeyId ofImportedClient(byte[] hash, String parameters) {
        return new KeyId(fingerprint(hash), 0, parameters, true, null);
    }

    /** The id of an imported server key, which is the same each time that it is read. */
    public static KeyId ofImportedServer(KeyswitchKey key, String parameters) {
        return new KeyId(0, fingerprint(key.hash().bytes()), parameters, true, KeyWitness.of(key));
    }

    private static long fingerprint(byte[] hash) {
        return ByteBuffer.wrap(hash).getLong() | 1;
    }

    /** Refuses {@code what}, which is under this key, unless that is {@code expected}, the key of {@code user}. */
    public void require(KeyId expected, String what, String user) {
        if (!matches(expected)) {
            throw mismatch(expected, what, user);
        }
    }

    /** Whether {@link #require} would pass. */
    public boolean matches(KeyId other) {
        return (imported && other.imported)
                ? parameters.equals(other.parameters) && agree(high, other.high) && agree(low, other.low)
                : equals(other);
    }

    /** The id of what is made from things under two matching ids: all that either knows. */
    public KeyId and(KeyId other) {
        return imported
                ? new KeyId(
                        high | other.high, low | other.low, parameters, true, witness != null ? witness : other.witness)
                : this;
    }

    /** The refusal that {@link #require} throws. */
    public GyreException mismatch(KeyId expected, String what, String user) {
        return new GyreException(
                ErrorCode.WRONG_KEY,
                "%s is under key %s, but %s has key %s: use keys and data of the same owner"
                        .formatted(what, this, user, expected));
    }

    private static boolean agree(long one, long other) {
        return one == other || one == 0 || other == 0;
    }

    @Override
    public String toString() {
        return imported ? "tfhe-rs:" + half(high) + ":" + half(low) : hex(high) + hex(low);
    }

    private static String half(long fingerprint) {
        return fingerprint == 0 ? "*" : hex(fingerprint);
    }

    private static String hex(long half) {
        return HexFormat.of().toHexDigits(half);
    }
}
