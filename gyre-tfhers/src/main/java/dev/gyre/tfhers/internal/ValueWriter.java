package dev.gyre.tfhers.internal;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ClearBlocks;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.LoadableBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.data.SeededBlocks;
import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.Parameters;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Writes an {@code FheBool}, {@code FheUint} or {@code FheInt} in the forms of TFHE-rs 1.0, which every later release
 * reads too. Each block claims to be fresh, as a reader that checks conformance demands. That is true of all that leaves
 * a program: carries are empty, and noise is at most one bootstrap's.
 */
public final class ValueWriter {
    private static final int WORDS = Parameters.DEFAULT.blockWords();

    /** More than the fields around a block take, or those around the value. */
    private static final int MAX_FIELD_BYTES = 128;

    private ValueWriter() {}

    /** The whole file. */
    public static byte[] encode(BlockColumn column) {
        IntType type = column.type();
        check(column);
        long[] words = expand(column);
        ByteBuffer out = ByteBuffer.allocate(words.length * Long.BYTES + (type.blocks() + 1) * MAX_FIELD_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        (type.isBoolean() ? Envelope.BOOL : type.isSigned() ? Envelope.INT : Envelope.UINT).write(out);
        out.putInt(1).putInt(0).putInt(0);
        if (!type.isBoolean()) {
            out.putLong(type.blocks());
        }
        for (int block = 0; block < type.blocks(); block++) {
            out.putInt(0).putInt(0).putLong(WORDS);
            for (int i = 0; i < WORDS; i++) {
                out.putLong(words[block * WORDS + i]);
            }
            out.putInt(0).putLong(0).putLong(0).putLong(Long.SIZE); // the modulus
            out.putInt(0).putLong(ValueFile.freshDegree(type));
            out.putInt(0).putLong(1); // the noise level
            out.putInt(0).putLong(Fields.DIGITS).putInt(0).putLong(Fields.DIGITS); // message and carry
            out.putInt(0).putInt(0); // keyswitch, then bootstrap
        }
        out.putInt(0).putLong(0); // an empty tag
        return Arrays.copyOf(out.array(), out.position());
    }

    private static void check(BlockColumn column) {
        if (column.rows() != 1) {
            throw new GyreException("a TFHE-rs file holds one value, but the ciphertext has " + column.rows()
                    + ": write each row by itself, with slice(row, row + 1)");
        }
        if (!column.type().isBoolean() && column.type().bits() % 2 != 0) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    "TFHE-rs has no type " + column.type() + ": cast the value to an even width");
        }
        KeyId key = column.key();
        if (key != null && !key.imported()) {
            throw new GyreException(
                    ErrorCode.WRONG_KEY,
                    "the ciphertext is under key " + key + ", which Gyre made, so no TFHE-rs client can"
                            + " decrypt it: use save instead");
        }
    }

    private static long[] expand(BlockColumn column) {
        long[] words = new long[(int) column.blocks() * WORDS];
        MemorySegment rest = MemorySegment.ofArray(words);
        for (BlockData piece : column.pieces()) {
            MemorySegment target = rest.asSlice(0, (long) piece.count() * WORDS * Long.BYTES);
            switch (piece) {
                case ClearBlocks _, ExpandedBlocks _ -> ((LoadableBlocks) piece).writePayload(target, WORDS);
                case SeededBlocks seeded -> expand(seeded, target);
                case PublicBlocks compact -> compact.list().expand(0, piece.count(), target);
                default ->
                    throw new GyreException(
                            ErrorCode.NOT_SUPPORTED,
                            "the value is "
                                    + column.finalForm()
                                            .map(form -> form.name() + ", ")
                                            .orElse("compressed, or part of a packed or dedicated list, ")
                                    + "which TFHE-rs's integers cannot hold: write an output of Engine.run");
            }
            rest = rest.asSlice(target.byteSize());
        }
        return words;
    }

    private static void expand(SeededBlocks seeded, MemorySegment target) {
        Keystream masks = seeded.seed().stream(seeded.firstBlock() * (WORDS - 1));
        for (long block = 0; block < seeded.count(); block++) {
            masks.nextWords(target, block * WORDS, WORDS - 1);
            long body = seeded.bodies().getAtIndex(ValueLayout.JAVA_LONG, block);
            target.setAtIndex(ValueLayout.JAVA_LONG, (block + 1) * WORDS - 1, body);
        }
    }
}
