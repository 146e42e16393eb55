package dev.gyre.cli;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps the process's memory flat in the rows. A split of a table lives long enough to reach the old generation, and the
 * JVM lets garbage gather there until the heap is at its maximum, which is most of the machine. So this asks for a full
 * collection whenever the heap has doubled since the last one.
 */
final class HeapWatch {
    private static final long LEAST_BYTES = 1L << 30;
    private static final Duration POLL = Duration.ofMillis(200);

    private HeapWatch() {}

    /** Watches until the JVM ends, if the launch script asks for it: it does where it has chosen the collector. */
    static void start() {
        if (Boolean.getBoolean("gyre.heap.watch")) {
            Thread.ofPlatform().name("gyre-heap-watch").daemon().start(HeapWatch::watch);
        }
    }

    private static void watch() {
        for (long live = 0; ; LockSupport.parkNanos(POLL.toNanos())) {
            if (used() > Math.max(LEAST_BYTES, 2 * live)) {
                System.gc();
                live = used();
            }
        }
    }

    private static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
