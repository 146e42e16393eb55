package dev.gyre.bench;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/** A native library that a benchmark calls directly, as the figure to compare Gyre's with. */
record Rival(SymbolLookup library) {
    /** Native calls that give a status, zero for success. */
    @FunctionalInterface
    interface Calls {
        int run() throws Throwable;
    }

    /** The first of these libraries that is installed. */
    static Optional<Rival> find(String... names) {
        for (String name : names) {
            try {
                return Optional.of(new Rival(SymbolLookup.libraryLookup(name, Arena.global())));
            } catch (IllegalArgumentException absent) {
                // Try the next name.
            }
        }
        return Optional.empty();
    }

    /** A function that gives an {@code int}, or nothing. */
    MethodHandle function(String name, MemoryLayout... arguments) {
        return Linker.nativeLinker()
                .downcallHandle(library.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, arguments));
    }

    /** Throws unless the calls succeed; then gives their status. */
    static int check(Calls calls) {
        int status;
        try {
            status = calls.run();
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call a native library", e);
        }
        if (status != 0) {
            throw new IllegalStateException("a native library failed with status " + status);
        }
        return status;
    }
}
