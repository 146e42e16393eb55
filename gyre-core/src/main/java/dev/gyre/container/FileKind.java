package dev.gyre.container;

import java.util.Arrays;
import java.util.Optional;

/** What a file holds. Each kind has a code that never changes, and a format version of its own. */
public enum FileKind {
    CLIENT_KEY(1, 2, "a client key"),
    SERVER_KEY(2, 2, "a server key"),
    PUBLIC_KEY(3, 1, "a public key"),
    CIPHERTEXT(4, 1, "a ciphertext"),
    TABLE(5, 2, "an encrypted table"),
    RESULT(6, 2, "a query result"),
    PARTIAL_RESULT(7, 2, "part of a query result"),
    WIDE(9, 1, "a matrix of wide ciphertexts"),
    PREPARED(16, 1, "a prepared query"),
    LOCKED_KEY(23, 1, "a secret key under a passphrase"),
    PROGRAM(30, 1, "a program"),
    KEY_SHARE(20, 1, "a share of a key"),
    SIGNED_RESULT(21, 1, "a signed result for a key in shares"),
    DECRYPTION_PART(22, 1, "a party's part of a result"),
    PLAN(10, 1, "a query's plan");

    final int code;
    final int version;
    private final String description;

    FileKind(int code, int version, String description) {
        this.code = code;
        this.version = version;
        this.description = description;
    }

    static Optional<FileKind> ofCode(int code) {
        return Arrays.stream(values()).filter(kind -> kind.code == code).findFirst();
    }

    /** Whether files of this kind and version can be {@linkplain GrowingFile added to} in place. */
    boolean grows(int version) {
        return this == TABLE && version > 1;
    }

    /** With its article, as in "a client key". */
    public String description() {
        return description;
    }
}
