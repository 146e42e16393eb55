package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a scan does for one row. A register is an accumulator of 2 N words of 32 bits. Fast memory holds few of them, so
 * a good program reuses them and emits early.
 *
 * <p>Every index is in range, every register is written before it is read, and every leaf is used.
 *
 * @param planes how many planes a block has
 * @param outputs how many totals a slot has
 */
public record ScanProgram(int planes, List<Leaf> leaves, int registers, int outputs, List<ScanStep> steps) {
    public ScanProgram {
        leaves = List.copyOf(leaves);
        steps = List.copyOf(steps);
        if (planes < 0 || registers < 0 || outputs < 1) {
            throw new IllegalArgumentException(
                    "no scan has " + planes + " planes, " + registers + " registers and " + outputs + " outputs");
        }
        for (Leaf leaf : leaves) {
            for (Leaf.Raised raised : leaf.planes()) checkIndex("plane", raised.plane(), planes);
        }
        BitSet written = new BitSet(), used = new BitSet();
        for (ScanStep step : steps) {
            switch (step) {
                case ScanStep.Product product -> {
                    checkReads(product.low(), written);
                    checkReads(product.high(), written);
                    for (Selector selector : product.by()) {
                        if (selector.hidden()) continue;
                        for (int leaf : selector.leaves()) used.set(checkIndex("leaf", leaf, leaves.size()));
                    }
                    written.set(checkIndex("register", product.to(), registers));
                }
                case ScanStep.Emit emit -> {
                    checkReads(emit.value(), written);
                    checkIndex("output", emit.output(), outputs);
                }
            }
        }
        if (used.cardinality() < leaves.size()) {
            throw new IllegalArgumentException("no product uses leaf " + used.nextClearBit(0));
        }
    }

    /** How many products a row takes. */
    public int products() {
        return (int) steps.stream().filter(ScanStep.Product.class::isInstance).count();
    }

    /** The leaves that its hidden selectors read, in the order of their first use. */
    public List<HiddenBits.Scaled> hiddenLeaves() {
        Set<HiddenBits.Scaled> found = new LinkedHashSet<>();
        for (ScanStep step : steps) {
            if (!(step instanceof ScanStep.Product product)) continue;
            for (Selector selector : product.by()) {
                for (int level = 0;
                        selector.hidden() && level < product.gadget().levels();
                        level++) {
                    found.add(selector.hiddenLeaf(product.gadget(), level));
                }
            }
        }
        return List.copyOf(found);
    }

    static void checkShift(int shift) {
        checkIndex("shift", shift, N);
    }

    private static void checkReads(LinearForm form, BitSet written) {
        for (LinearForm.Shifted term : form.terms()) {
            if (term.register() != LinearForm.ONE && (term.register() < 0 || !written.get(term.register()))) {
                throw new IllegalArgumentException("register " + term.register() + " is read before it is written");
            }
        }
    }

    private static int checkIndex(String what, int index, int count) {
        if (index < 0 || index >= count) {
            throw new IllegalArgumentException(what + " " + index + " is outside 0 to " + (count - 1));
        }
        return index;
    }
}
