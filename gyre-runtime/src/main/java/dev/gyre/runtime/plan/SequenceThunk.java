package dev.gyre.runtime.plan;

import java.util.List;

/** Runs thunks in order, and stops between two of them if the execution was cancelled. */
final class SequenceThunk extends Thunk {
    private final List<Thunk> steps;

    SequenceThunk(List<Thunk> steps) {
        this.steps = steps;
    }

    @Override
    void run(Frame frame) {
        for (Thunk step : steps) {
            frame.run.requireNotCancelled();
            step.run(frame);
        }
    }

    @Override
    void declare(Liveness liveness) {
        steps.forEach(step -> step.declare(liveness));
    }
}
