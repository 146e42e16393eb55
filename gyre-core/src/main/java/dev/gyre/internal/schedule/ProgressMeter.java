package dev.gyre.internal.schedule;

import dev.gyre.Progress;

/** Adds up the progress of one run's devices and passes, and tells a listener, one call at a time. */
public final class ProgressMeter {
    private final Progress listener;
    private final long total;
    private final ActiveRuns runs;
    private long done;

    ProgressMeter(Progress listener, long total, ActiveRuns runs) {
        this.listener = listener;
        this.total = total;
        this.runs = runs;
    }

    synchronized void advance(long units) {
        done += units;
        runs.callBack(() -> listener.report(done, total));
    }
}
