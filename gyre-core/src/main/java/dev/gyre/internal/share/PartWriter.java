package dev.gyre.internal.share;

import dev.gyre.container.FileKind;
import dev.gyre.container.IoConsumer;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ClearBlocks;
import dev.gyre.tfhe.share.SecretPiece;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Writes one party's part of a result. It is a {@link SignedFile} whose one remark is the result's hash. For each of the
 * result's ciphertexts it holds the hash of the mask, and then the flooded product with each piece of the share.
 */
public final class PartWriter {
    private final ShareSecret share;
    private final String result;
    private final OutputStream out;

    private PartWriter(ShareSecret share, String result, OutputStream out) {
        this.share = share;
        this.result = result;
        this.out = out;
    }

    /** Writes a part. {@code columns} must {@link #add} the columns of that result, and no others. */
    public static void write(ShareSecret share, SignedFile result, OutputStream out, IoConsumer<PartWriter> columns)
            throws IOException {
        requireOwn(share, result);
        SignedFile.write(
                out,
                FileKind.DECRYPTION_PART,
                share.id(),
                share.signer,
                List.of(result.hash()),
                content -> columns.accept(new PartWriter(share, result.name(), content)));
    }

    /** The id is only half of a hash, so the committees themselves are compared too. */
    public static void requireOwn(ShareSecret share, SignedFile result) {
        if (!result.key().equals(share.id()) || !result.committee().sameAs(share.signer.committee)) {
            throw result.key().mismatch(share.id(), result.name(), "this share");
        }
    }

    public void add(BlockColumn column) throws IOException {
        for (BlockData run : column.pieces()) {
            if (run instanceof ClearBlocks) continue;
            for (var each = ThresholdScheme.ciphertexts(run, result).iterator(); each.hasNext(); ) {
                long[] ciphertext = each.next();
                byte[] hash = SecretPiece.maskHash(ciphertext);
                out.write(hash);
                for (SecretPiece piece : share.pieces)
                    out.write(piece.flooded(ciphertext, hash).bytes());
            }
        }
    }
}
