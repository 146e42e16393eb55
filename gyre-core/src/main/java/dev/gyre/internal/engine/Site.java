package dev.gyre.internal.engine;

import dev.gyre.internal.data.Workplace;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Evaluator;

/**
 * One device of an engine. Under a simulated key the device is always a host's, while the capacity is that of the
 * device that was asked for, so that a dry run is cut up and counted as the real one would be.
 */
public record Site(Device device, Evaluator evaluator, ServerMaterial key, Capacity capacity) {
    public Workplace on(Stream stream) {
        return new Workplace(stream, evaluator, key);
    }
}
