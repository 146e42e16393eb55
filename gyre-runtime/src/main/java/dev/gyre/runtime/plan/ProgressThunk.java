package dev.gyre.runtime.plan;

/** Marks units of work as done when the device gets here. It waits while too much work is queued. */
final class ProgressThunk extends Thunk {
    private final Scalar units;

    ProgressThunk(Scalar units) {
        this.units = units;
    }

    @Override
    void run(Frame frame) {
        long count = frame.value(units);
        if (count < 0) {
            throw new IllegalArgumentException("progress cannot go back: " + count);
        }
        if (count > 0) {
            frame.run.timeline.mark(count);
            frame.run.timeline.pace();
        }
    }

    @Override
    void declare(Liveness liveness) {
        liveness.evaluate(units);
    }
}
