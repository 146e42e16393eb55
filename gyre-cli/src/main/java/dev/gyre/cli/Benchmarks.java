package dev.gyre.cli;

import dev.gyre.runtime.Device;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Set;

/** The service behind {@code gyre bench}. {@code gyre-bench} provides it, so that the command needs none of its jars. */
public interface Benchmarks {
    /** The names of the suites, in order. */
    Set<String> suites();

    /** Runs a suite, writes a line to {@code lines} as each figure is measured, and returns all figures as JSON. */
    String run(String suite, Device device, PrintWriter lines) throws IOException;
}
