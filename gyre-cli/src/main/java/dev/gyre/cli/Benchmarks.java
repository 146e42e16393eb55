package dev.gyre.cli;

import dev.gyre.runtime.Device;
import dev.gyre.sql.QueryMethod;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The service behind {@code gyre bench}. {@code gyre-bench} provides it, so that the command needs none of its jars. */
public interface Benchmarks {
    /**
     * The settings of the suites that run queries.
     *
     * @param parts some of the suite's {@link #parts}, in the order in which to measure them
     * @param rows 0 for as many as suit the device and the method
     * @param folder where keys and tables are kept for later runs, or null to keep none
     */
    record SqlOptions(
            List<String> parts,
            long rows,
            QueryMethod method,
            @Nullable Path folder) {}

    /** The names of the suites, in order. */
    Set<String> suites();

    /** The names of what a suite can measure separately, in order; none if it runs as a whole. */
    List<String> parts(String suite);

    /** Runs a suite, writes a line to {@code lines} as each figure is measured, and returns all figures as JSON. */
    String run(String suite, Device device, SqlOptions sql, PrintWriter lines) throws IOException;
}
