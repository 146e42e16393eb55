package dev.gyre;

/**
 * Hears how far long work has come. Calls come one at a time, on whichever thread does the work. To stop the work from here,
 * throw, or close the engine.
 */
@FunctionalInterface
public interface Progress {
    /** Hears nothing. */
    Progress NONE = (_, _) -> {};

    /**
     * Called at the start, and then as the work goes on. The unit is a bootstrap, unless the method that was given this
     * names another.
     */
    void report(long done, long total);
}
