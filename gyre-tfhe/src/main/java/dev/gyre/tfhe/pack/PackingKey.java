package dev.gyre.tfhe.pack;

import dev.gyre.tfhe.ContentHash;
import dev.gyre.tfhe.Lazy;
import dev.gyre.tfhe.SeededRows;
import java.util.function.Supplier;

/**
 * The key that compresses blocks. Row {@code i * levels + j} is a GLWE encryption, under the packing secret, of bit i
 * of the large secret times the weight of level j.
 */
public final class PackingKey {
    /** The dimension of the blocks that are packed. */
    static final int INPUT_DIMENSION = 2048;

    public static final int ROWS = INPUT_DIMENSION * Pack.DECOMPOSITION.levels();

    private final SeededRows rows;
    private final Supplier<ContentHash> hash;

    /** A key from its stored rows. */
    public PackingKey(SeededRows rows) {
        if (!rows.shape().equals(Pack.SHAPE)) {
            throw new IllegalArgumentException("a packing key's rows are " + Pack.SHAPE + ", not " + rows.shape());
        }
        rows.requireCount(ROWS, "packing key");
        this.rows = rows;
        hash = new Lazy<>(() -> ContentHash.of("packing", rows));
    }

    public SeededRows rows() {
        return rows;
    }

    public ContentHash hash() {
        return hash.get();
    }

    /** Rows [first, first + count), rounded to the top half of each word. That error is 2^-12 of their noise. */
    int[] topHalves(int first, int count) {
        long[] words = rows.expand(first, count);
        int[] halves = new int[words.length];
        for (int i = 0; i < words.length; i++) {
            halves[i] = topHalf(words[i]);
        }
        return halves;
    }

    static int topHalf(long word) {
        return (int) ((word + (1L << 31)) >> 32);
    }
}
