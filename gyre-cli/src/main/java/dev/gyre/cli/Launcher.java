package dev.gyre.cli;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;

/**
 * The entry point for the launch script, which starts the JVM with standard error behind a filter. This puts the real
 * one back, so that a terminal stays a terminal and nothing is still in the filter when the process ends.
 */
final class Launcher {
    private static final int STANDARD_ERROR = 2;
    private static final int SAVED_STANDARD_ERROR = 9;

    private Launcher() {}

    static void main(String[] args) throws Throwable {
        Linker linker = Linker.nativeLinker();
        // If it fails, messages still arrive, through the filter.
        int _ = (int) linker.downcallHandle(
                        linker.defaultLookup().findOrThrow("dup2"), FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT))
                .invokeExact(SAVED_STANDARD_ERROR, STANDARD_ERROR);
        Main.main(args);
    }
}
