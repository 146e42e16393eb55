package dev.gyre.tfhers.internal;

import dev.gyre.ErrorCode;
import dev.gyre.IntType;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * An {@code FheBool}, {@code FheUint} or {@code FheInt}, plain or compressed. Every block of a compressed one has a
 * seed of its own, so it is expanded here rather than by a launch for each.
 */
public record ValueFile(IntType type, ExpandedBlocks blocks) {
    private static final List<Envelope> PLAIN = List.of(Envelope.BOOL, Envelope.UINT, Envelope.INT);

    private static final List<Envelope> KINDS = List.of(
            Envelope.BOOL,
            Envelope.UINT,
            Envelope.INT,
            Envelope.COMPRESSED_BOOL,
            Envelope.COMPRESSED_UINT,
            Envelope.COMPRESSED_INT);

    /** Reads a value that must have this type, and takes it to be under this key. */
    public static BlockColumn read(Decoder in, IntType type, KeyId key) throws IOException {
        Envelope kind = Envelope.read(in, "a single value", KINDS);
        ValueFile value = body(in, kind, Parameters.DEFAULT);
        if (!value.type.equals(type)) {
            throw in.refusal(ErrorCode.TYPE_MISMATCH, "holds a value of type " + value.type + ", not " + type);
        }
        return new BlockColumn(type, key, List.of(value.blocks));
    }

    static ValueFile body(Decoder in, Envelope kind, Parameters p) throws IOException {
        boolean plain = PLAIN.contains(kind);
        boolean bool = kind == Envelope.BOOL || kind == Envelope.COMPRESSED_BOOL;
        int version = plain ? in.version("the value", 1, 2) : in.version("the value", 1);
        if (plain) {
            in.versions("the value", 0, 0);
        } else {
            in.version("the value", bool ? 0 : 1);
            in.variant("the compressed value", 1);
            if (!bool) {
                in.version("the value", 0);
            }
        }
        IntType type = bool ? IntType.BOOLEAN : integer(in, kind == Envelope.INT || kind == Envelope.COMPRESSED_INT);
        long[] words = new long[type.blocks() * p.blockWords()];
        for (int i = 0; i < type.blocks(); i++) {
            long[] block = plain ? plainBlock(in, type, p) : seededBlock(in, type, p);
            System.arraycopy(block, 0, words, i * block.length, block.length);
        }
        Fields.tag(in);
        if (version == 2) {
            Fields.tag(in);
        }
        return new ValueFile(type, new ExpandedBlocks(MemorySegment.ofArray(words), p.blockWords()));
    }

    /** The type that a count of blocks stands for. */
    static IntType integer(Decoder in, boolean signed) throws IOException {
        long blocks = in.u64("the count of blocks");
        if (blocks < 1 || blocks > IntType.MAX_BITS / 2) {
            throw in.refusal("holds an integer of %s blocks, and Gyre's have 1 to %d (%d bits)"
                    .formatted(Long.toUnsignedString(blocks), IntType.MAX_BITS / 2, IntType.MAX_BITS));
        }
        return signed ? IntType.signed(2 * (int) blocks) : IntType.unsigned(2 * (int) blocks);
    }

    /** The most that a block of a freshly encrypted value holds. */
    static int freshDegree(IntType type) {
        return type.isBoolean() ? 1 : Fields.DIGITS - 1;
    }

    private static long[] plainBlock(Decoder in, IntType type, Parameters p) throws IOException {
        int version = in.version("a block", 0, 1);
        in.version("a block", 0);
        long[] words = Fields.array(in, "a block", p.blockWords());
        Fields.modulus(in);
        long degree = Fields.number(in, "the degree");
        long noise = Fields.number(in, "the noise level");
        encoding(in, version);
        requireFresh(in, type, degree, noise);
        return words;
    }

    private static long[] seededBlock(Decoder in, IntType type, Parameters p) throws IOException {
        int version = in.version("a block", 0, 1);
        in.version("a block", 0);
        long[] body = {in.u64("a block")};
        Fields.parameter(in, "the size of a block", p.blockWords());
        SeededRows block = new SeededRows(GlweShape.lwe(p.blockWords() - 1), Fields.seed(in), body);
        Fields.modulus(in);
        long degree = Fields.number(in, "the degree");
        encoding(in, version);
        requireFresh(in, type, degree, Fields.number(in, "the noise level"));
        return block.expand(0, 1);
    }

    private static void encoding(Decoder in, int blockVersion) throws IOException {
        Fields.messageAndCarry(in);
        if (blockVersion == 0) {
            Fields.order(in);
        } else {
            Fields.pattern(in);
        }
    }

    /** Programs are compiled for inputs with empty carries and one bootstrap's noise at most. */
    private static void requireFresh(Decoder in, IntType type, long degree, long noise) {
        if (degree != freshDegree(type) || noise != 1) {
            throw in.refusal(
                    "has a block of degree %s and noise level %s, but a fresh %s has %d and 1: send it as encrypted"
                            .formatted(
                                    Long.toUnsignedString(degree),
                                    Long.toUnsignedString(noise),
                                    type,
                                    freshDegree(type)));
        }
    }
}
