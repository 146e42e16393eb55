package dev.gyre.internal.data;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Freshly encrypted blocks: a body each, and the seed of their masks.
 *
 * @param firstBlock how many masks of the seed's stream come before these
 */
public record SeededBlocks(MaskSeed seed, long firstBlock, MemorySegment bodies) implements BlockData {
    static final int FORM = 1;

    private static final int BLOCKS_A_TASK = 64;

    /** Encrypts under a new seed. */
    public static SeededBlocks encrypt(OwnerSecrets owner, byte[] digits) {
        SecretKeys keys = owner.keys();
        if (keys == null) {
            long[] bodies = new long[digits.length];
            Arrays.setAll(bodies, i -> Encoding.encode(digits[i]));
            return new SeededBlocks(new MaskSeed.AesCtr(Bits128.ZERO), 0, MemorySegment.ofArray(bodies));
        }
        SeededRows rows = keys.encrypt(digits, SecretRandom.create());
        return new SeededBlocks(rows.seed(), 0, rows.bodies());
    }

    @Override
    public int count() {
        return (int) (bodies.byteSize() / Long.BYTES);
    }

    @Override
    public SeededBlocks slice(int first, int count) {
        return new SeededBlocks(
                seed, firstBlock + first, bodies.asSlice((long) first * Long.BYTES, (long) count * Long.BYTES));
    }

    @Override
    public long payloadWords(int blockWords) {
        return count();
    }

    @Override
    public void writePayload(MemorySegment target, int blockWords) {
        target.copyFrom(bodies);
    }

    @Override
    public void expand(Workplace place, Span<Long> payload, Span<Long> blocks) {
        place.evaluator().expand(place.stream(), seed, firstBlock, payload, blocks);
    }

    /** Plaintext plus noise of each block. */
    public long[] phases(OwnerSecrets owner) {
        long[] phases = bodies.toArray(JAVA_LONG);
        SecretKeys keys = owner.keys();
        if (keys != null) {
            BinarySecret secret = keys.large();
            Pieces.forEach(phases.length, BLOCKS_A_TASK, (from, to) -> {
                Keystream masks = seed.stream((firstBlock + from) * secret.length());
                long[] mask = new long[secret.length()];
                for (int i = from; i < to; i++) {
                    masks.nextWords(mask, 0, mask.length);
                    phases[i] -= secret.dot(mask, 0);
                }
            });
        }
        return phases;
    }

    @Override
    public byte[] decrypt(OwnerSecrets owner) {
        return Encoding.decode(phases(owner));
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        out.writeByte(FORM);
        out.writeBytes(seed.encoded());
        out.writeInt((int) firstBlock);
        out.writeRaw(bodies);
    }

    static SeededBlocks read(SectionReader in, int count) throws IOException {
        MaskSeed seed = in.readSeed("the blocks");
        int firstBlock = in.readInt("the first block's place in its seed", 0, MAX_COUNT - count);
        return new SeededBlocks(seed, firstBlock, MemorySegment.ofArray(in.readWords("the blocks", count)));
    }
}
