package dev.gyre;

/** Hears how far a run has come. Calls come one at a time, on the engine's threads; one that throws fails the run. */
@FunctionalInterface
public interface Progress {
    /** Hears nothing. */
    Progress NONE = (_, _) -> {};

    /** Called at the start, and about once a second or more, with the bootstraps that are done and those in all. */
    void report(long done, long total);
}
