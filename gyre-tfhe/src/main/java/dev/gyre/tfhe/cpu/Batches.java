package dev.gyre.tfhe.cpu;

import dev.gyre.runtime.Workers;

/** Cuts a range into batches of nearly equal size, as many for each thread, so that all threads finish together. */
final class Batches {
    /** The work for items [first, first + size). */
    @FunctionalInterface
    interface Work {
        void run(int worker, long first, int size);
    }

    private Batches() {}

    static void forEach(Workers workers, long count, int most, Work work) {
        if (count == 0) return;
        long rounds = Math.ceilDiv(count, (long) most * workers.count());
        long batches = Math.min(count, rounds * workers.count());
        long size = count / batches, larger = count % batches;
        workers.forEach(
                batches,
                (worker, batch) -> work.run(
                        worker, batch * size + Math.min(batch, larger), (int) (batch < larger ? size + 1 : size)));
    }
}
