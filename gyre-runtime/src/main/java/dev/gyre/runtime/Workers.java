package dev.gyre.runtime;

/** The threads of a host device, as a running {@link HostKernel} sees them. */
public interface Workers {
    /** One item of a parallel loop. */
    @FunctionalInterface
    interface Item {
        /**
         * Runs item {@code index}.
         *
         * @param worker the thread's number, below {@link #count()}. No two items on one device run with the same
         *     number at once, whatever their streams, so it can index scratch space.
         */
        void run(int worker, long index);
    }

    /** The number of threads. */
    int count();

    /**
     * Runs items 0 to {@code items - 1} on the threads, each taking the next when it is free, and returns when all are
     * done. After an item throws or the stream is aborted no more are started, and this throws.
     */
    void forEach(long items, Item item);
}
