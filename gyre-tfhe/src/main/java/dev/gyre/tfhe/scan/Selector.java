package dev.gyre.tfhe.scan;

import java.util.List;

/**
 * A small number of the row, such as a bit, times 2^shift, and negated if so marked.
 *
 * @param leaves for each level of the product's gadget, the leaf that holds the number at that level's scale
 */
public record Selector(List<Integer> leaves, int shift, boolean negative) {
    public Selector {
        leaves = List.copyOf(leaves);
        ScanProgram.checkShift(shift);
    }
}
