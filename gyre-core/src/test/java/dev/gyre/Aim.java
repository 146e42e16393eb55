package dev.gyre;

import java.math.BigInteger;
import java.util.List;
import java.util.Map;

/** The compiler's two strategies, each brought about by the width of an imagined device. */
enum Aim {
    FEWEST_BOOTSTRAPS(1),
    FEWEST_LAYERS(1L << 30);

    final long width;

    Aim(long width) {
        this.width = width;
    }

    Map<String, List<BigInteger>> simulate(Program program, Map<String, List<BigInteger>> inputs) {
        return Simulation.run(program.graph(), inputs, width);
    }

    /** The outputs, which must be the same in both strategies. */
    static Map<String, long[]> simulateBoth(Program program, Map<String, long[]> inputs) {
        Map<String, List<BigInteger>> given = ValueArrays.mapValues(inputs, ValueArrays::fromLongs);
        Map<String, List<BigInteger>> outputs = FEWEST_BOOTSTRAPS.simulate(program, given);
        if (!outputs.equals(FEWEST_LAYERS.simulate(program, given))) {
            throw new AssertionError("the strategies disagree on " + program);
        }
        return ValueArrays.mapValues(outputs, values -> ValueArrays.toLongs(values, "simulate"));
    }
}
