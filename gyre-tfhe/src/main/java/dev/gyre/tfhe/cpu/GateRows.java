package dev.gyre.tfhe.cpu;

import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;

/** The rows of some gates, numbered end to end, so that a batch can take rows from several. */
final class GateRows {
    private final Gate[] gates;
    private final long[] starts;

    private GateRows(Layer layer, Predicate<Gate> wanted) {
        gates = layer.gates().stream()
                .filter(gate -> gate.rows() > 0 && wanted.test(gate))
                .toArray(Gate[]::new);
        starts = new long[gates.length + 1];
        for (int g = 0; g < gates.length; g++) starts[g + 1] = Math.addExact(starts[g], gates[g].rows());
    }

    static GateRows withTables(Layer layer) {
        return new GateRows(layer, gate -> gate.table() != null);
    }

    static GateRows withoutTables(Layer layer) {
        return new GateRows(layer, gate -> gate.table() == null);
    }

    long count() {
        return starts[gates.length];
    }

    Gate gate(long index) {
        return gates[find(index)];
    }

    LookupTable table(long index) {
        return Objects.requireNonNull(gate(index).table());
    }

    long row(long index) {
        return index - starts[find(index)];
    }

    private int find(long index) {
        int found = Arrays.binarySearch(starts, index);
        return found >= 0 ? found : -found - 2;
    }
}
