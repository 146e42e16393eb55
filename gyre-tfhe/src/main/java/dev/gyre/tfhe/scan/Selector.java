package dev.gyre.tfhe.scan;

import java.util.Collections;
import java.util.List;

/**
 * A small number of the row, such as a bit, times 2^shift, and negated if so marked.
 *
 * @param leaves for each level of the product's gadget, the leaf that holds the number at that level's scale
 * @param table the place among the program's {@linkplain ScanProgram#joined joined tables} of the one whose leaves those
 *     are, or {@link #OWN}
 * @param partner which of the row's partners in that table the number belongs to
 */
public record Selector(List<Integer> leaves, int shift, boolean negative, int table, int partner) {
    public static final int OWN = -1;

    public Selector {
        leaves = List.copyOf(leaves);
        ScanProgram.checkShift(shift);
    }

    /** A number of the row itself. */
    public Selector(List<Integer> leaves, int shift, boolean negative) {
        this(leaves, shift, negative, OWN, 0);
    }

    /** One of the {@link HiddenBits}, for a gadget of so many levels. Its leaves are the complement of its number. */
    public static Selector hidden(int bit, int levels, int shift, boolean negative) {
        return new Selector(Collections.nCopies(levels, ~bit), shift, negative);
    }

    /** Whether it is a hidden bit, and so has none of the program's leaves. */
    public boolean hidden() {
        return leaves.getFirst() < 0;
    }

    /** Whether it is a number of one of the row's partners. */
    public boolean joined() {
        return table != OWN;
    }

    /** A hidden bit's leaf at one level of a gadget. */
    public HiddenBits.Scaled hiddenLeaf(Gadget gadget, int level) {
        return new HiddenBits.Scaled(~leaves.getFirst(), gadget.scale(level));
    }
}
