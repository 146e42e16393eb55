package dev.gyre.internal.share;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;

/** The server or one party of a committee, with its secret signing key. */
public final class Signer {
    /** An Ed25519 key in PKCS #8. */
    static final int KEY_BYTES = 48;

    final Committee committee;
    final int number;
    final byte[] key;

    Signer(Committee committee, int number, byte[] key) {
        this.committee = committee;
        this.number = number;
        this.key = key;
    }

    byte[] sign(byte[] message) {
        try {
            Signature signature = Signature.getInstance(Committee.ALGORITHM);
            signature.initSign(
                    KeyFactory.getInstance(Committee.ALGORITHM).generatePrivate(new PKCS8EncodedKeySpec(key)));
            signature.update(message);
            return signature.sign();
        } catch (GeneralSecurityException _) {
            throw new GyreException(
                    ErrorCode.DAMAGED_FILE, "the key is damaged: it cannot sign. Restore it from a copy");
        }
    }
}
