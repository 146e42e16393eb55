package dev.gyre.bench.measure;

import java.util.Arrays;

/** Wall-clock timing of work that returns only when it is done. */
public final class Timing {
    private Timing() {}

    public static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** Runs the work at least once, and until so many seconds have passed. Returns the last run's seconds. */
    public static double warmUp(double seconds, Runnable work) {
        double last;
        double spent = 0;
        do {
            last = seconds(work);
            spent += last;
        } while (spent < seconds);
        return last;
    }

    /** The median of some runs. The caller warms up first. */
    public static double medianSeconds(int runs, Runnable work) {
        double[] times = new double[runs];
        Arrays.setAll(times, _ -> seconds(work));
        return median(times);
    }

    public static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }
}
