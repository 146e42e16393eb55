package dev.gyre.internal.share;

import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.tfhe.share.Replication;
import dev.gyre.tfhe.share.SecretPiece;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The inside of one party's share: its signing key, and the pieces of the secret that it holds. */
public final class ShareSecret {
    final Signer signer;
    final List<SecretPiece> pieces;
    private final KeyId id;

    ShareSecret(KeyId id, Signer signer, List<SecretPiece> pieces) {
        this.id = id;
        this.signer = signer;
        this.pieces = pieces;
    }

    public KeyId id() {
        return id;
    }

    public int party() {
        return signer.number;
    }

    public Replication sharing() {
        return signer.committee.sharing();
    }

    public void write(SectionWriter out) throws IOException {
        signer.committee.write(out);
        out.writeInt(party());
        out.writeRaw(MemorySegment.ofArray(signer.key));
        for (SecretPiece piece : pieces) {
            out.writeRaw(MemorySegment.ofArray(piece.revealKey()));
            out.writeWords(piece.revealWords());
        }
    }

    public static ShareSecret read(SectionReader in) throws IOException {
        Committee committee = Committee.read(in);
        int party = in.readInt("the party", 1, committee.sharing().parties());
        Signer signer = new Signer(committee, party, readKey(in, Signer.KEY_BYTES));
        int length = ThresholdScheme.length(in.key());
        List<SecretPiece> pieces = new ArrayList<>();
        for (int left = committee.sharing().heldBy(party).size(); left > 0; left--) {
            byte[] key = readKey(in, SecretPiece.KEY_BYTES);
            pieces.add(new SecretPiece(in.readWords("a piece of the secret", 2L * length), key));
        }
        return new ShareSecret(in.key(), signer, pieces);
    }

    private static byte[] readKey(SectionReader in, int bytes) throws IOException {
        byte[] key = new byte[bytes];
        in.readRaw("a key of the share", MemorySegment.ofArray(key));
        return key;
    }
}
