package dev.gyre.tfhe.kernel;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A function from the 16 values of a block to multiples of Δ. Entries lie in -16 to 15 and count modulo 32, so a
 * negative one is fine as long as the sum that next enters a bootstrap is back in 0 to 15.
 *
 * @param phase how many coefficients the boxes are moved down by: half a box centres each on its input. Only a table
 *     whose inputs are not a block's, as in decompression, needs another.
 */
public record LookupTable(List<Integer> entries, int phase) {
    public static final int SIZE = 16;

    /** Coefficients of the test polynomial for each entry, at N = 2048. */
    public static final int BOX = 2048 / SIZE;

    public LookupTable {
        entries = List.copyOf(entries);
        if (entries.size() != SIZE || entries.stream().anyMatch(entry -> entry < -SIZE || entry >= SIZE)) {
            throw new IllegalArgumentException("a table has 16 entries from -16 to 15, not " + entries);
        }
        if (phase < 0 || phase >= SIZE * BOX) {
            throw new IllegalArgumentException("table phase " + phase + " is outside the polynomial");
        }
    }

    public static LookupTable of(IntUnaryOperator function) {
        return new LookupTable(IntStream.range(0, SIZE).map(function).boxed().toList(), BOX / 2);
    }

    public int get(int input) {
        return entries.get(input);
    }

    /** Coefficient {@code j} of the test polynomial, in multiples of Δ. It is negacyclic, so any {@code j} will do. */
    public int coefficient(int j) {
        int box = Math.floorMod(j + phase, 2 * SIZE * BOX) / BOX;
        return box < SIZE ? get(box) : -get(box - SIZE);
    }
}
