package dev.gyre.internal.compile;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.tfhe.kernel.Layer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.ToLongFunction;

/**
 * A graph compiled for one number of rows: steps over one span of blocks. Inputs lie first in it, then outputs, then
 * scratch. No step writes an input, and every block of every output is written.
 *
 * @param blocks the size of the span
 * @param inputs where the inputs must be put; those that nothing reads, and scalars, are left out
 */
public record Routine(
        long blocks, SequencedMap<String, Place> inputs, SequencedMap<String, Place> outputs, List<Step> steps) {

    /**
     * Where values lie: block b of row r is at {@code first + r * type.blocks() + b}. Block b holds bits 2b and 2b + 1
     * of the two's complement, so the top block of an odd width holds 0 or 1, whatever the sign.
     */
    public record Place(IntType type, long first, long rows) {
        public long blocks() {
            return Math.multiplyExact(rows, type.blocks());
        }
    }

    public Routine {
        inputs = Collections.unmodifiableSequencedMap(new LinkedHashMap<>(inputs));
        outputs = Collections.unmodifiableSequencedMap(new LinkedHashMap<>(outputs));
        steps = List.copyOf(steps);
    }

    public long bootstraps(Bindings bindings) {
        return total(bindings, Layer::bootstraps);
    }

    /** The layers that a run takes, without those that only copy or add. */
    public long layers(Bindings bindings) {
        return total(bindings, layer -> layer.bootstraps() > 0 ? 1 : 0);
    }

    private long total(Bindings bindings, ToLongFunction<Layer> measure) {
        try {
            return Step.total(steps, bindings, measure);
        } catch (ArithmeticException e) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the run would take 2^63 bootstraps or more: check the counts of its loops",
                    e);
        }
    }
}
