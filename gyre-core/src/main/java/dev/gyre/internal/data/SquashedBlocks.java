package dev.gyre.internal.data;

import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.squash.SquashingKey;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.squash.SimulatedSquasher;
import dev.gyre.tfhe.squash.SquashSecret;
import dev.gyre.tfhe.squash.Squashing;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * Whole values as ciphertexts modulo 2^128, which can only be decrypted. Ciphertext i of a value holds its block 2i plus
 * four times its block 2i + 1; an odd last block goes alone.
 *
 * @param ciphertextLongs the size of one such ciphertext
 */
public record SquashedBlocks(IntType type, MemorySegment words, int ciphertextLongs) implements BlockData {
    static final int FORM = 5;

    /** How many ciphertexts a value of a type becomes. */
    public static int pairs(IntType type) {
        return Math.ceilDiv(type.blocks(), 2);
    }

    /** Whether any of a column's values is squashed. */
    public static boolean anyIn(BlockColumn column) {
        return column.pieces().stream().anyMatch(SquashedBlocks.class::isInstance);
    }

    /** Refuses values that were squashed, which a message calls {@code what}. */
    public static void requireNone(BlockColumn column, String what) {
        if (anyIn(column)) {
            throw refusal(what);
        }
    }

    private static GyreException refusal(String what) {
        return new GyreException(what + " is squashed, and can only be decrypted: use the value that it was made from");
    }

    @Override
    public int count() {
        return (int) (words.byteSize() / rowBytes()) * type.blocks();
    }

    /** A column is cut only between values. */
    @Override
    public SquashedBlocks slice(int first, int count) {
        return new SquashedBlocks(
                type,
                words.asSlice(first / type.blocks() * rowBytes(), count / type.blocks() * rowBytes()),
                ciphertextLongs);
    }

    @Override
    public long payloadWords(int blockWords) {
        throw refusal("a ciphertext");
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        throw refusal("a ciphertext");
    }

    @Override
    public void expand(Workplace place, Span<Long> payload, Span<Long> blocks) {
        throw refusal("a ciphertext");
    }

    /** Whatever lies above a ciphertext's low block goes to its high one, so that decoding sees a value that is too large. */
    @Override
    public byte[] decrypt(OwnerSecrets owner) {
        SquashSecret secret = owner.keys() == null ? null : SquashingKey.secret(owner);
        byte[] values = new byte[count()];
        long[] ciphertext = new long[ciphertextLongs];
        MemorySegment buffer = MemorySegment.ofArray(ciphertext);
        int block = 0;
        for (long at = 0; at < words.byteSize(); at += buffer.byteSize()) {
            buffer.copyFrom(words.asSlice(at, buffer.byteSize()));
            int pair = secret == null ? SimulatedSquasher.value(ciphertext, 0) : secret.decrypt(ciphertext, 0);
            if ((block + 1) % type.blocks() == 0) {
                values[block++] = (byte) pair;
            } else {
                values[block++] = (byte) (pair % 4);
                values[block++] = (byte) (pair / 4);
            }
        }
        return values;
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        out.writeRaw(words);
    }

    static SquashedBlocks read(SectionReader in, IntType type, int count) throws IOException {
        int longs = KnownParameters.isSimulated(in.key()) ? SimulatedSquasher.BLOCK_LONGS : Squashing.BLOCK_LONGS;
        long ciphertexts = (long) (count / type.blocks()) * pairs(type);
        in.requireRoom("the count of blocks", ciphertexts, (long) longs * Long.BYTES);
        return new SquashedBlocks(
                type, MemorySegment.ofArray(in.readWords("the squashed blocks", ciphertexts * longs)), longs);
    }

    private long rowBytes() {
        return (long) pairs(type) * ciphertextLongs * Long.BYTES;
    }
}
