package dev.gyre.tfhe;

import java.util.stream.IntStream;

/** Runs a range in pieces, on the caller's fork-join pool or else the common one. */
public final class Pieces {
    /** The work for indices [from, to). */
    @FunctionalInterface
    public interface Work {
        void run(int from, int to);
    }

    private Pieces() {}

    /** The pieces depend on {@code count} and {@code size} alone, never on the number of threads. */
    public static void forEach(int count, int size, Work work) {
        IntStream.range(0, Math.ceilDiv(count, size))
                .parallel()
                .forEach(piece -> work.run(piece * size, (int) Math.min(count, (piece + 1L) * size)));
    }
}
