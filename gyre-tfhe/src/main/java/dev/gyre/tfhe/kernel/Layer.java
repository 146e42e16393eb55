package dev.gyre.tfhe.kernel;

import java.util.List;

/**
 * Gates that run as one batch, in any order or at once. So no block that the layer writes may be written twice or read
 * anywhere in it; the simulated kernels check that.
 */
public record Layer(List<Gate> gates) {
    public Layer {
        gates = List.copyOf(gates);
    }

    public static Layer of(Gate... gates) {
        return new Layer(List.of(gates));
    }

    public long bootstraps() {
        return gates.stream().mapToLong(Gate::bootstraps).reduce(0, Math::addExact);
    }

    /** Refuses a layer that reaches past {@code blocks} blocks. After this, kernels need no bounds checks on blocks. */
    public void checkWithin(long blocks) {
        for (Gate gate : gates) {
            if (gate.end() > blocks) {
                throw new IndexOutOfBoundsException("a gate reaches block " + (gate.end() - 1) + " of " + blocks);
            }
        }
    }
}
