package dev.gyre.internal.compile;

import dev.gyre.internal.ir.Graph;
import java.util.Map;

/** The compiler's entry point. */
public final class Compiler {
    private Compiler() {}

    /**
     * Compiles a graph, or gives the routine that was made for the same arguments before.
     *
     * @param rows the length of every column, which may be 0
     * @param width how many bootstraps the device runs at once
     * @param sizes the length of each array, by name; other entries are ignored
     */
    public static Routine compile(Graph graph, long rows, long width, Map<String, Long> sizes) {
        throw new UnsupportedOperationException("lowering is not written yet");
    }
}
