package dev.gyre.internal.compile;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Source;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Lookups that one blind rotation serves. Their tables lie end to end in the sixteen boxes, each of which keeps its full
 * width, so sharing costs nothing in failure probability.
 */
record Bootstrap(Block input, List<Source> outputs) {
    /** Groups lookups by input, keeping the order of each group's first. */
    static List<Bootstrap> share(List<Source> lookups) {
        List<Bootstrap> bootstraps = new ArrayList<>();
        Map<Block, Bootstrap> open = new HashMap<>();
        for (Source source : lookups) {
            Block input = lookup(source).input();
            Bootstrap bootstrap = open.get(input);
            if (bootstrap == null || bootstrap.offset(bootstrap.outputs.size() + 1) > LookupTable.SIZE) {
                bootstrap = new Bootstrap(input, new ArrayList<>());
                bootstraps.add(bootstrap);
                open.put(input, bootstrap);
            }
            bootstrap.outputs.add(source);
        }
        return bootstraps;
    }

    /** Where the table of an output starts. */
    int offset(int output) {
        return output * (input.hi() + 1);
    }

    LookupTable table() {
        int size = offset(1);
        return LookupTable.of(box -> box < offset(outputs.size())
                ? lookup(outputs.get(box / size)).table().get(box % size)
                : 0);
    }

    private static Source.Lookup lookup(Source source) {
        return Objects.requireNonNull(source.lookup());
    }
}
