package dev.gyre.internal.squash.parts;

import dev.gyre.container.KeyId;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.share.Signer;
import dev.gyre.tfhe.share.Replication;
import dev.gyre.tfhe.share.SecretPiece;
import dev.gyre.tfhe.squash.SquashSecret;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The inside of one party's share: its signing key, and the pieces of the squashing secret that it holds. */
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
        return signer.number();
    }

    public Replication sharing() {
        return signer.committee().sharing();
    }

    public void write(SectionWriter out) throws IOException {
        signer.write(out);
        for (SecretPiece piece : pieces) {
            out.writeRaw(MemorySegment.ofArray(piece.revealKey()));
            out.writeWords(piece.revealWords());
        }
    }

    public static ShareSecret read(SectionReader in) throws IOException {
        Signer signer = Signer.readParty(in);
        int length = KnownParameters.isSimulated(in.key()) ? 0 : SquashSecret.BITS;
        List<SecretPiece> pieces = new ArrayList<>();
        for (int left = signer.committee().sharing().heldBy(signer.number()).size(); left > 0; left--) {
            byte[] key = new byte[SecretPiece.KEY_BYTES];
            in.readRaw("a key of the share", MemorySegment.ofArray(key));
            pieces.add(new SecretPiece(in.readWords("a piece of the secret", 2L * length), key));
        }
        return new ShareSecret(in.key(), signer, pieces);
    }
}
