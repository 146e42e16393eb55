package dev.gyre.cli;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.runtime.HostDevice;
import dev.gyre.tfhe.cpu.CpuKernels;
import java.util.Map;

/**
 * How fast an engine's devices bootstrap, as measured just now.
 *
 * @param layerSeconds what a layer of one bootstrap takes
 * @param bootstrapSeconds what each takes in a layer that fills the devices
 */
record Speed(double layerSeconds, double bootstrapSeconds) {
    private static final double LONG_ENOUGH_SECONDS = 0.2;
    private static final int TRIALS = 3;
    private static final int MOST_ROWS = 16_384;
    private static final Program ONE_LAYER =
            Program.trace(p -> p.output("y", p.input("x", IntType.unsigned(2)).lt(2)));

    static Speed measure(Engine engine, ClientKey key) {
        if (engine.devices().stream().anyMatch(HostDevice.class::isInstance)) {
            CpuKernels.awaitFullSpeed();
        }
        double best = Double.MAX_VALUE;
        int rows = 8;
        // Layers double until one takes a while. The first also pays for putting the key on the device.
        for (int full = 0; full < TRIALS; ) {
            double seconds = time(engine, key, rows);
            best = Math.min(best, seconds / engine.cost(ONE_LAYER, rows).bootstraps());
            if (seconds < LONG_ENOUGH_SECONDS && rows < MOST_ROWS) {
                rows *= 2;
            } else {
                full++;
            }
        }
        return new Speed(Math.min(time(engine, key, 1), time(engine, key, 1)), best);
    }

    private static double time(Engine engine, ClientKey key, int rows) {
        Map<String, Ciphertext> input = Map.of("x", key.encrypt(IntType.unsigned(2), new long[rows]));
        long start = System.nanoTime();
        engine.run(ONE_LAYER, input);
        return (System.nanoTime() - start) / 1e9;
    }

    /** A layer takes at least one bootstrap's time, and on average leaves the devices idle for half of that. */
    double seconds(long bootstraps, long layers) {
        return Math.max(layers * layerSeconds, bootstraps * bootstrapSeconds + layers * layerSeconds / 2);
    }
}
