package dev.gyre.internal.share;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ClearBlocks;
import dev.gyre.internal.data.Decryptor;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.f128.Words;
import dev.gyre.tfhe.share.Replication;
import dev.gyre.tfhe.share.SecretPiece;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Enough parts of one result, which decrypt its ciphertexts and no others. It holds no secret but that answer. */
public final class CombinedParts implements Decryptor {
    private static final int HASH_BYTES = 32, WORD_BYTES = 16;

    /** What {@link PartWriter} wrote: a line for each ciphertext. */
    private record PartyLines(String name, int party, List<Integer> pieces, ByteBuffer lines) {
        int lineBytes() {
            return HASH_BYTES + pieces.size() * WORD_BYTES;
        }

        int count() {
            return lines.capacity() / lineBytes();
        }

        ByteBuffer hash(int line) {
            return lines.slice(line * lineBytes(), HASH_BYTES);
        }

        Bits128 word(int line, int piece) {
            byte[] word = new byte[WORD_BYTES];
            lines.get(line * lineBytes() + HASH_BYTES + pieces.indexOf(piece) * WORD_BYTES, word);
            return Bits128.of(word, 0);
        }
    }

    private final SignedFile result;

    /** By the hash of a mask: its inner product with the secret, plus all pieces' noise. */
    private final Map<ByteBuffer, Bits128> products = new HashMap<>();

    /** Refuses, by name, any part that does not belong, and any two that disagree. */
    public CombinedParts(SignedFile result, List<Path> files) throws IOException {
        this.result = result;
        Replication sharing = result.committee().sharing();
        List<PartyLines> parts = new ArrayList<>();
        for (Path file : files) {
            PartyLines part = read(file);
            for (PartyLines earlier : parts) {
                if (earlier.party == part.party) {
                    throw new GyreException("%s and %s are both the part of party %d: give each party's part once"
                            .formatted(earlier.name, part.name, part.party));
                }
                if (earlier.count() != part.count()) throw disagree(earlier, part);
            }
            parts.add(part);
        }
        if (parts.size() < sharing.threshold()) {
            throw new GyreException(
                    ErrorCode.MISSING_KEY,
                    "too few parts: %s needs those of %d of its %d parties, and has %d%s. Ask more parties for theirs"
                            .formatted(
                                    result.name(),
                                    sharing.threshold(),
                                    sharing.parties(),
                                    parts.size(),
                                    parts.isEmpty()
                                            ? ""
                                            : " "
                                                    + parts.stream()
                                                            .map(PartyLines::name)
                                                            .toList()));
        }
        List<List<PartyLines>> holders = IntStream.range(0, sharing.pieces())
                .mapToObj(piece -> parts.stream()
                        .filter(part -> part.pieces.contains(piece))
                        .toList())
                .toList();
        PartyLines first = parts.getFirst();
        for (int line = 0; line < first.count(); line++) {
            for (PartyLines part : parts) {
                if (!part.hash(line).equals(first.hash(line))) throw disagree(first, part);
            }
            products.put(first.hash(line), sum(holders, line));
        }
    }

    /** All who hold a piece find the very same word for it. */
    private Bits128 sum(List<List<PartyLines>> holders, int line) {
        Bits128 sum = Bits128.ZERO;
        for (int piece = 0; piece < holders.size(); piece++) {
            PartyLines first = holders.get(piece).getFirst();
            Bits128 word = first.word(line, piece);
            for (PartyLines other : holders.get(piece)) {
                if (!other.word(line, piece).equals(word)) throw disagree(first, other);
            }
            sum = sum.plus(word);
        }
        return sum;
    }

    private PartyLines read(Path path) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        SignedFile file = SignedFile.read(ContainerReader.open(path, FileKind.DECRYPTION_PART), content);
        if (!file.key().equals(result.key()) || !file.committee().sameAs(result.committee())) {
            throw file.key().mismatch(result.key(), file.name(), result.name());
        }
        if (!file.remarks().equals(List.of(result.hash()))) {
            throw new GyreException("%s is a part of another result than %s: ask party %d for its part of this one"
                    .formatted(file.name(), result.name(), file.signer()));
        }
        List<Integer> pieces = file.committee().sharing().heldBy(file.signer());
        PartyLines part = new PartyLines(file.name(), file.signer(), pieces, ByteBuffer.wrap(content.toByteArray()));
        if (content.size() % part.lineBytes() != 0) {
            throw new GyreException(ErrorCode.DAMAGED_FILE, file.name() + " is damaged: it ends within a value");
        }
        return part;
    }

    private GyreException disagree(PartyLines one, PartyLines other) {
        return new GyreException(
                ErrorCode.DAMAGED_FILE,
                "%s and %s disagree about %s, though both are signed: party %d or party %d has given a false part"
                        .formatted(one.name, other.name, result.name(), one.party, other.party));
    }

    @Override
    public void requireOwns(KeyId key, String what) {
        key.require(result.key(), what, result.name());
    }

    @Override
    public long[] phases(BlockData run) {
        if (run instanceof ClearBlocks clear) {
            byte[] values = clear.values();
            return IntStream.range(0, values.length)
                    .mapToLong(i -> Encoding.encode(values[i]))
                    .toArray();
        }
        return ThresholdScheme.ciphertexts(run, result.name())
                .mapToLong(this::phase)
                .toArray();
    }

    private long phase(long[] ciphertext) {
        Bits128 product = products.get(ByteBuffer.wrap(SecretPiece.maskHash(ciphertext)));
        if (product == null) {
            throw new GyreException(ErrorCode.DAMAGED_FILE, "the parts lack a value of " + result.name());
        }
        Words.subtract(ciphertext, ciphertext.length - 2, product.low(), product.high());
        return ciphertext[ciphertext.length - 1];
    }
}
