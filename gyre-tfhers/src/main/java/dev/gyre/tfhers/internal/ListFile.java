package dev.gyre.tfhers.internal;

import dev.gyre.IntType;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.CastBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.tfhe.CompactBlocks;
import dev.gyre.tfhe.Parameters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A {@code CompactCiphertextList}: values of any types, whose blocks follow one another.
 *
 * @param packed whether ciphertext i holds block 2i + 4 · (block 2i + 1), whatever values those belong to
 * @param dedicated whether it was made with a public key that has a secret of its own
 */
public record ListFile(CompactBlocks ciphertexts, boolean packed, boolean dedicated, List<IntType> types) {
    /** With these, a list takes at most 16 MiB for its ciphertexts and about as much for its values. */
    private static final int MAX_CIPHERTEXTS = 1 << 20;

    private static final int MAX_VALUES = 1 << 16;
    private static final int PACKED_DEGREE = Fields.DIGITS * Fields.DIGITS - 1;

    /** Reads a list, and takes its values to be under this key. They share the list's memory. */
    public static List<BlockColumn> read(Decoder in, ServerMaterial server) throws IOException {
        Envelope.read(in, "a compact list", List.of(Envelope.LIST));
        ListFile list = body(in, Parameters.DEFAULT);
        if (list.dedicated) {
            PublicKeyFormat.requireCasting(in, "was made with a dedicated public key", server);
        }
        List<BlockColumn> values = new ArrayList<>();
        int first = 0;
        for (IntType type : list.types) {
            values.add(new BlockColumn(type, server.id(), List.of(list.blocks(first, type))));
            first += type.blocks();
        }
        return values;
    }

    static ListFile body(Decoder in, Parameters p) throws IOException {
        in.versions("the list", 1, 1, 2, 0);
        CompactBlocks ciphertexts = ciphertexts(in, p.glwe().maskWords());
        Fields.modulus(in);
        long degree = Fields.number(in, "the degree");
        Fields.messageAndCarry(in);
        boolean packed = degree == PACKED_DEGREE;
        if (!packed && degree != Fields.DIGITS - 1) {
            throw in.refusal(
                    "has degree " + Long.toUnsignedString(degree) + ", but a fresh list has 3, or 15 if packed");
        }
        boolean dedicated = PublicKeyFormat.needsCasting(in);
        List<IntType> types = types(in);
        int blocks = types.stream().mapToInt(IntType::blocks).sum();
        if ((packed ? Math.ceilDiv(blocks, 2) : blocks) != ciphertexts.count()) {
            throw in.damaged("values of " + blocks + " blocks do not go with " + ciphertexts.count() + " ciphertexts");
        }
        Fields.tag(in);
        return new ListFile(ciphertexts, packed, dedicated, types);
    }

    /** The array comes before its dimensions do, but its length tells how many masks and bodies it must hold. */
    private static CompactBlocks ciphertexts(Decoder in, int dimension) throws IOException {
        int words = in.count("the count of words in the list", 2 * MAX_CIPHERTEXTS);
        int maskWords = Math.ceilDiv(words, 2 * dimension) * dimension;
        int count = words - maskWords;
        if (count < 0 || CompactBlocks.maskWords(dimension, count) != maskWords) {
            throw Fields.unknownParameters(in, words + " words are not a list of dimension " + dimension);
        }
        long[] masks = in.words("the list's masks", maskWords);
        long[] bodies = in.words("the list's bodies", count);
        Fields.parameter(in, "the size of a ciphertext", dimension + 1L);
        long declared = Fields.number(in, "the count of ciphertexts");
        if (declared != count) {
            throw in.damaged("it declares " + Long.toUnsignedString(declared) + " ciphertexts, and holds " + count);
        }
        return new CompactBlocks(dimension, masks, bodies);
    }

    private static List<IntType> types(Decoder in) throws IOException {
        List<IntType> types = new ArrayList<>();
        Map<IntType, IntType> shared = new HashMap<>();
        for (int left = in.count("the count of values", MAX_VALUES); left > 0; left--) {
            int version = in.version("a value's kind", 0, 1);
            IntType type = switch (in.variant("a value's kind", version == 0 ? 3 : 4)) {
                case 0 -> ValueFile.integer(in, false);
                case 1 -> ValueFile.integer(in, true);
                case 2 -> IntType.BOOLEAN;
                default -> throw in.refusal("holds text (FheAsciiString), which Gyre does not support");
            };
            types.add(shared.computeIfAbsent(type, _ -> type));
        }
        return types;
    }

    private BlockData blocks(int first, IntType type) {
        return packed || dedicated
                ? CastBlocks.of(
                        ciphertexts, new CastBlocks.Origin(packed, dedicated, type.isBoolean()), first, type.blocks())
                : new PublicBlocks(ciphertexts.slice(first, type.blocks()));
    }
}
