package dev.gyre.tfhe.scan;

import java.util.List;

/** One step of a {@link ScanProgram}, done for each row. */
public sealed interface ScanStep {
    /**
     * Sets register {@code to} to low + m (high - low), where m is the sum of the selectors. With one bit for m, that
     * chooses between the two. The forms may read {@code to}.
     */
    record Product(int to, LinearForm low, LinearForm high, List<Selector> by, Gadget gadget) implements ScanStep {
        public Product {
            by = List.copyOf(by);
            if (by.isEmpty()) throw new IllegalArgumentException("a product needs a selector");
            for (Selector selector : by) {
                if (selector.leaves().size() != gadget.levels()) {
                    throw new IllegalArgumentException(selector + " does not have a leaf for each level of " + gadget);
                }
            }
        }
    }

    /** Adds a value, shifted as the row's placement says, to total number {@code output} of the row's slot. */
    record Emit(int output, LinearForm value) implements ScanStep {}
}
