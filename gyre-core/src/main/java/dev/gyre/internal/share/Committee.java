package dev.gyre.internal.share;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.tfhe.share.Replication;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.List;

/**
 * The public side of a key in shares: its threshold, and the keys that check the signatures of its server and its parties.
 * The key's id is a hash of this, so a file can carry it, and whoever knows the id needs to trust nothing else.
 */
public final class Committee {
    /** The server's number among the signers. Parties count from 1. */
    public static final int SERVER = 0;

    static final String ALGORITHM = "Ed25519";

    /** The threshold and the number of parties take a byte each, in a first word. Then come the keys, and zeros. */
    private static final int KEY_BYTES = 44;

    static final int BYTES = Long.BYTES + (1 + Replication.MAX_PARTIES) * KEY_BYTES;

    private final byte[] encoded;

    Committee(byte[] encoded) {
        this.encoded = encoded;
    }

    /** The keys are the server's, and then the parties'. */
    static Committee of(Replication sharing, List<PublicKey> keys) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES).put((byte) sharing.threshold());
        bytes.put((byte) sharing.parties()).position(Long.BYTES);
        keys.forEach(key -> bytes.put(key.getEncoded()));
        byte[] encoded = new byte[BYTES];
        bytes.get(0, encoded);
        return new Committee(encoded);
    }

    /** Reads the committee of the key that the file's header names. */
    static Committee read(SectionReader in) throws IOException {
        byte[] encoded = new byte[BYTES];
        in.readRaw("the list of signers", MemorySegment.ofArray(encoded));
        Committee committee = new Committee(encoded);
        if (!Replication.isValid(encoded[0], encoded[1])
                || !committee.id(in.key().parameters()).equals(in.key())) {
            throw in.damaged("its list of signers is not that of its key");
        }
        return committee;
    }

    void write(SectionWriter out) throws IOException {
        out.writeRaw(MemorySegment.ofArray(encoded));
    }

    public Replication sharing() {
        return new Replication(encoded[0], encoded[1]);
    }

    KeyId id(String parameters) {
        ByteBuffer hash = ByteBuffer.wrap(digest("gyre key in shares 1").digest());
        return new KeyId(hash.getLong(), hash.getLong(), parameters);
    }

    /** A SHA-256 that has taken in a label, a zero and this committee. */
    MessageDigest digest(String label) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update((label + "\0").getBytes(US_ASCII));
            digest.update(encoded);
            return digest;
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    boolean verifies(int signer, byte[] message, byte[] signature) {
        int at = Long.BYTES + signer * KEY_BYTES;
        try {
            Signature check = Signature.getInstance(ALGORITHM);
            check.initVerify(KeyFactory.getInstance(ALGORITHM)
                    .generatePublic(new X509EncodedKeySpec(Arrays.copyOfRange(encoded, at, at + KEY_BYTES))));
            check.update(message);
            return check.verify(signature);
        } catch (GeneralSecurityException _) {
            return false; // A malformed key or signature.
        }
    }

    boolean sameAs(Committee other) {
        return Arrays.equals(encoded, other.encoded);
    }

    byte[] encoded() {
        return encoded.clone();
    }
}
