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
 * <p>Every index is in range, every register is written before it is read, and every leaf of the row's own is used. Apart
 * from hidden bits, one product's selectors are all the row's own, or all of one partner.
 *
 * @param planes how many planes a block has
 * @param outputs how many totals a slot has
 * @param joined the other tables whose rows it reads
 */
public record ScanProgram(
        int planes, List<Leaf> leaves, int registers, int outputs, List<ScanStep> steps, List<JoinedLeaves> joined) {
    public ScanProgram {
        leaves = List.copyOf(leaves);
        steps = List.copyOf(steps);
        joined = List.copyOf(joined);
        if (planes < 0 || registers < 0 || outputs < 1) {
            throw new IllegalArgumentException(
                    "no scan has " + planes + " planes, " + registers + " registers and " + outputs + " outputs");
        }
        checkPlanes(leaves, planes);
        joined.forEach(table -> checkPlanes(table.leaves(), table.planes()));
        BitSet written = new BitSet(), used = new BitSet();
        for (ScanStep step : steps) {
            switch (step) {
                case ScanStep.Product product -> {
                    checkReads(product.low(), written);
                    checkReads(product.high(), written);
                    Selector first = null;
                    for (Selector selector : product.by()) {
                        if (selector.hidden()) continue;
                        first = first == null ? selector : first;
                        if (selector.table() != first.table() || selector.partner() != first.partner()) {
                            throw new IllegalArgumentException(first + " and " + selector + " are of different rows");
                        }
                        if (selector.joined()) {
                            JoinedLeaves table = joined.get(checkIndex("table", selector.table(), joined.size()));
                            checkIndex("partner", selector.partner(), table.partners());
                            selector.leaves()
                                    .forEach(leaf -> checkIndex(
                                            "leaf", leaf, table.leaves().size()));
                        } else {
                            for (int leaf : selector.leaves()) used.set(checkIndex("leaf", leaf, leaves.size()));
                        }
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

    /** A program that reads no other table. */
    public ScanProgram(int planes, List<Leaf> leaves, int registers, int outputs, List<ScanStep> steps) {
        this(planes, leaves, registers, outputs, steps, List.of());
    }

    /** The leaf of a selector that is not hidden, at one level. */
    public Leaf leaf(Selector selector, int level) {
        return (selector.joined() ? joined.get(selector.table()).leaves() : leaves)
                .get(selector.leaves().get(level));
    }

    /** How many partners a row has, in all the joined tables. */
    public int partners() {
        return joined.stream().mapToInt(JoinedLeaves::partners).sum();
    }

    /** A joined selector's partner, counted through all the joined tables. */
    public int partnerOf(Selector selector) {
        return selector.partner()
                + joined.stream()
                        .limit(selector.table())
                        .mapToInt(JoinedLeaves::partners)
                        .sum();
    }

    /** How many leaves a row's partners have together. */
    public long joinedLeaves() {
        return joined.stream()
                .mapToLong(table -> (long) table.partners() * table.leaves().size())
                .sum();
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

    private static void checkPlanes(List<Leaf> leaves, int planes) {
        for (Leaf leaf : leaves) {
            for (Leaf.Raised raised : leaf.planes()) checkIndex("plane", raised.plane(), planes);
        }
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
