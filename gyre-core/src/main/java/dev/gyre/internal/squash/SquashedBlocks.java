package dev.gyre.internal.squash;

import dev.gyre.IntType;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.internal.data.FinalBlocks;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.squash.SimulatedSquasher;
import dev.gyre.tfhe.squash.Squashing;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Whole values as ciphertexts modulo 2^128, which can only be decrypted. Ciphertext i of a value holds its block 2i plus
 * four times its block 2i + 1; an odd last block goes alone.
 *
 * @param ciphertextLongs the size of one such ciphertext
 */
public record SquashedBlocks(IntType type, MemorySegment words, int ciphertextLongs) implements FinalBlocks {
    public static final int FORM = 5;

    /** How many ciphertexts a value of a type becomes. */
    public static int pairs(IntType type) {
        return Math.ceilDiv(type.blocks(), 2);
    }

    @Override
    public String name() {
        return "squashed";
    }

    @Override
    public String description() {
        return "modulo 2^128";
    }

    @Override
    public boolean holdsWholeValues() {
        return true;
    }

    @Override
    public int count() {
        return (int) (words.byteSize() / rowBytes()) * type.blocks();
    }

    public int ciphertexts() {
        return Math.toIntExact(words.byteSize() / Long.BYTES / ciphertextLongs);
    }

    /** A copy of one: its mask, then its body. */
    public long[] ciphertext(int index) {
        long bytes = (long) ciphertextLongs * Long.BYTES;
        return words.asSlice(index * bytes, bytes).toArray(ValueLayout.JAVA_LONG);
    }

    @Override
    public SquashedBlocks slice(int first, int count) {
        return new SquashedBlocks(
                type,
                words.asSlice(first / type.blocks() * rowBytes(), count / type.blocks() * rowBytes()),
                ciphertextLongs);
    }

    /** Whatever lies above a ciphertext's low block goes to its high one, so that decoding sees a value that is too large. */
    @Override
    public byte[] decode(long[] phases) {
        byte[] values = new byte[count()];
        int block = 0;
        for (int pair : Encoding.decode(phases)) {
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

    public static SquashedBlocks read(SectionReader in, IntType type, int count) throws IOException {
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
