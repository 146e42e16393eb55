package dev.gyre.spi.scan;

import java.io.Serial;

/** Work that no scan can do. The message says why, in words for the user. */
public final class Unscannable extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    public Unscannable(String reason) {
        super(reason, null, false, false);
    }
}
