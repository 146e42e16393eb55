package dev.gyre.bench.measure;

import dev.gyre.runtime.Device;
import java.io.IOException;
import java.util.function.Consumer;

/** One argument of {@code gyre bench}. It reports each row when it has it, and throws if a result is wrong. */
@FunctionalInterface
public interface Suite {
    void run(Device device, Consumer<Measurement> report) throws IOException;
}
