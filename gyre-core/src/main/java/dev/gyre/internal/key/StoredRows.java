package dev.gyre.internal.key;

import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.SeededRows;

/** Seeded rows as a file holds them: the seed of their masks, and their bodies. */
@SuppressWarnings("ArrayRecordComponent") // The key that is assembled takes the array over.
public record StoredRows(MaskSeed seed, long[] bodies) {
    public SeededRows shaped(GlweShape shape) {
        return new SeededRows(shape, seed, bodies);
    }
}
