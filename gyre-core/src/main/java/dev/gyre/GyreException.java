package dev.gyre;

import org.jspecify.annotations.Nullable;

/**
 * Input that Gyre refuses: a value outside its type, ciphertexts under different keys, a damaged file, a query that it
 * cannot answer exactly. The message names the cause, and never holds a secret key.
 */
public final class GyreException extends IllegalArgumentException {
    public GyreException(String message) {
        super(message);
    }

    public GyreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
