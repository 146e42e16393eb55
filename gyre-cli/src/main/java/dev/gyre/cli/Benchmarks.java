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
    /** What the suite {@code sql} can measure. */
    enum SqlPart {
        Q6,
        /** Q6, prepared. */
        HIDDEN,
        /** A small lookup of ten rows. */
        LOOKUP,
        Q1,
        ENCRYPT
    }

    /**
     * The settings of the suite {@code sql}.
     *
     * @param rows 0 for as many as suit the device and the method
     * @param folder where keys and tables are kept for later runs, or null to keep none
     */
    record SqlOptions(
            List<SqlPart> parts,
            long rows,
            QueryMethod method,
            @Nullable Path folder) {}

    /** The names of the suites, in order. */
    Set<String> suites();

    /** Runs a suite, writes a line to {@code lines} as each figure is measured, and returns all figures as JSON. */
    String run(String suite, Device device, SqlOptions sql, PrintWriter lines) throws IOException;
}
