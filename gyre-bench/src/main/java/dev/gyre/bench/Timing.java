package dev.gyre.bench;

import java.util.Arrays;

/** Wall-clock timing of work that returns only when it is done. */
final class Timing {
    private Timing() {}

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** Runs the work at least once, and until so many seconds have passed. Returns the last run's seconds. */
    static double warmUp(double seconds, Runnable work) {
        double last;
        double spent = 0;
        do {
            last = seconds(work);
            spent += last;
        } while (spent < seconds);
        return last;
    }

    /** The median of some runs. The caller warms up first. */
    static double medianSeconds(int runs, Runnable work) {
        double[] times = new double[runs];
        Arrays.setAll(times, _ -> seconds(work));
        return median(times);
    }

    static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }
}
