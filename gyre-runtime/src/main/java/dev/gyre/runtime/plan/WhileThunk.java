package dev.gyre.runtime.plan;

/**
 * A loop. It queues one iteration while the device works on the one before, and waits for the one before that; a
 * predicate in device memory makes it wait for each.
 */
final class WhileThunk extends Thunk {
    /** What ends the loop. */
    sealed interface Bound {}

    record Counted(Scalar trips) implements Bound {}

    record Tested(Thunk condition, Scalar predicate) implements Bound {}

    private final Variable index;
    private final Bound bound;
    private final Thunk body;

    WhileThunk(Variable index, Bound bound, Thunk body) {
        this.index = index;
        this.bound = bound;
        this.body = body;
    }

    @Override
    void run(Frame frame) {
        long trips = bound instanceof Counted counted ? frame.value(counted.trips()) : Long.MAX_VALUE;
        if (trips < 0) {
            throw new IllegalArgumentException("the loop over " + index + " cannot run " + trips + " times");
        }
        Timeline timeline = frame.run.timeline;
        long previous = 0;
        for (long i = 0; i < trips; i++) {
            frame.run.requireNotCancelled();
            Frame inner = frame.with(index, i);
            if (bound instanceof Tested tested) {
                tested.condition().run(inner);
                if (inner.value(tested.predicate()) == 0) {
                    return;
                }
            }
            body.run(inner);
            if (i + 1 < trips) {
                long end = timeline.mark(0);
                timeline.reach(previous);
                previous = end;
            }
        }
    }

    @Override
    void declare(Liveness liveness) {
        if (bound instanceof Counted counted) {
            liveness.evaluate(counted.trips());
        }
        liveness.region(true, () -> {
            if (bound instanceof Tested tested) {
                tested.condition().declare(liveness);
                liveness.evaluate(tested.predicate());
            }
            body.declare(liveness);
        });
    }
}
