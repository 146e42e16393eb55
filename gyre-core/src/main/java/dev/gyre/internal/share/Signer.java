package dev.gyre.internal.share;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.tfhe.share.Replication;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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

    /** A new committee's server, and then its parties. */
    public static List<Signer> generate(Replication sharing) {
        List<KeyPair> pairs =
                Stream.generate(Signer::keyPair).limit(1L + sharing.parties()).toList();
        Committee committee =
                Committee.of(sharing, pairs.stream().map(KeyPair::getPublic).toList());
        return IntStream.range(0, pairs.size())
                .mapToObj(
                        i -> new Signer(committee, i, pairs.get(i).getPrivate().getEncoded()))
                .toList();
    }

    public static Signer readParty(SectionReader in) throws IOException {
        Committee committee = Committee.read(in);
        int party = in.readInt("the party", 1, committee.sharing().parties());
        byte[] key = new byte[KEY_BYTES];
        in.readRaw("a key of the share", MemorySegment.ofArray(key));
        return new Signer(committee, party, key);
    }

    /** Writes the secret key too. */
    public void write(SectionWriter out) throws IOException {
        committee.write(out);
        out.writeInt(number);
        out.writeRaw(MemorySegment.ofArray(key));
    }

    public Committee committee() {
        return committee;
    }

    public int number() {
        return number;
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

    private static KeyPair keyPair() {
        try {
            return KeyPairGenerator.getInstance(Committee.ALGORITHM).generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime lacks " + Committee.ALGORITHM, e);
        }
    }
}
